#include "options.h"

#include <getopt.h>

#include "input/decimal.h"

#define TYPE_NAMES "i8, i16, i32, i64, u8, u16, u32, u64, f16, f32 or f64"

static const char usage[] =
    "Usage: sheaf combine SPEC [FILE...] [OPTION...]   summarise arrays\n"
    "       sheaf merge SAVED... [OPTION...]           merge saved states\n"
    "       sheaf sets OP FILE... [OPTION...]          treat each file as a set\n"
    "       sheaf devices [--json]                     list where work can run\n"
    "\n"
    "Examples:\n"
    "  sheaf combine mean ocean.nc:temp --axis time --out mean.nc\n"
    "  sheaf combine mean,stddev 'birds.csv:Body Mass (g)' --by birds.csv:Species\n"
    "  sheaf combine 'histogram(40,low=-8000,high=6000)' relief.npy --fill -9999 --plot\n"
    "\n"
    "SPEC is functions with commas between, such as 'count,mean,quantiles(5)':\n"
    "  count sum sum(mode=fast) min max argmin argmax product and or xor\n"
    "  mean variance(ddof=1) stddev(ddof=1) quantiles(Q,epsilon=E)\n"
    "  norm1 norm2 max_abs\n"
    "  tdigest(compression=100,q=101) top(K) bottom(K) sample(K,seed=0)\n"
    "  distinct(precision=12) unique(SIZE) frequencies(epsilon=0.01,confidence=0.999)\n"
    "  binned_quantiles(Q,bins=4096) histogram(BINS,low=L,high=H) histogram(edges=0:1:10)\n"
    "  and, given --with: weighted_sum weighted_mean weighted_variance covariance(ddof=1)\n"
    "  correlation weighted_quantiles weighted_histogram\n"
    "Every function of quantiles takes at=0.5:0.99 in place of Q.\n"
    "OP is intersect, except or union; or the same with -all, which counts copies.\n"
    "FILE is NetCDF, HDF5, CSV, .npy, text with one number a line, or raw binary. With none,\n"
    "or -, it is standard input. FILE:NAME picks a variable, or a column by name or number.\n"
    "\n"
    "Reading:\n"
    "  --var NAME       the variable or column, in every FILE\n"
    "  --fill VALUE     values equal to this are missing\n"
    "  --skip-nan       drop elements that are NaN in either operand\n"
    "  --type TYPE      what raw binary holds, or other input is converted to:\n"
    "                   " TYPE_NAMES "\n"
    "  --raw            the files are raw binary, even if they look like something else\n"
    "  --big-endian     raw binary has its most significant byte first\n"
    "  --header LINE    the line of a table that names its columns, or 0 for none\n"
    "  --decimal-comma  a table writes 1,5 for one and a half\n"
    "Combining:\n"
    "  --axis AXES      combine only these axes away: names, or numbers from 0, with commas\n"
    "  --mask F         keep the elements where F is not zero\n"
    "  --with F         the second operand: weights, or y\n"
    "  --by F           combine per key, with a key in F for each value\n"
    "  --keep-keys      with --by, give a row to a key whose values were all dropped\n"
    "  --exact          give exact quantiles, reading the input a few times\n"
    "  --on CONTEXT     cpu, cpu:threads=4, opencl, cpu+cuda, ... (default: SHEAF_CONTEXT)\n"
    "Results:\n"
    "  --out F          write them to F.npy or F.nc, and do not print them\n"
    "  --plot           also draw a histogram, the quantiles, or a result along one axis\n"
    "  --json           print JSON\n"
    "  --save F         also save the state, for sheaf merge\n"
    "  --count          of a set, print only how many members it has\n"
    "  --report         say what each member of the context did\n"
    "\n"
    "Exit codes: 0 done, 1 bad input or result, 2 bad usage, 3 device missing, failed or unable.\n"
    "See also man sheaf, and sheaf --version.\n";

static const struct option known[] = {
    {"on", required_argument, NULL, 'o'},
    {"type", required_argument, NULL, 't'},
    {"mask", required_argument, NULL, 'm'},
    {"with", required_argument, NULL, 'w'},
    {"by", required_argument, NULL, 'b'},
    {"var", required_argument, NULL, 'V'},
    {"axis", required_argument, NULL, 'a'},
    {"fill", required_argument, NULL, 'f'},
    {"save", required_argument, NULL, 's'},
    {"out", required_argument, NULL, 'O'},
    {"header", required_argument, NULL, 'H'},
    {"raw", no_argument, NULL, 'R'},
    {"big-endian", no_argument, NULL, 'B'},
    {"decimal-comma", no_argument, NULL, 'd'},
    {"skip-nan", no_argument, NULL, 'n'},
    {"keep-keys", no_argument, NULL, 'K'},
    {"exact", no_argument, NULL, 'e'},
    {"count", no_argument, NULL, 'c'},
    {"json", no_argument, NULL, 'j'},
    {"plot", no_argument, NULL, 'p'},
    {"report", no_argument, NULL, 'r'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    /* Abbreviations that 1.0 takes, and that later options would make ambiguous. */
    {"o", required_argument, NULL, 'o'},
    {"b", required_argument, NULL, 'b'},
    {"v", no_argument, NULL, 'v'},
    {"h", no_argument, NULL, 'h'},
    {"he", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static const char *name_of_option(int code)
{
    const struct option *option = known;
    while (option->val != code)
        option++;
    return option->name;
}

static sheaf_type type_named(const char *name)
{
    for (sheaf_type type = SHEAF_I32; type <= SHEAF_F16; type++)
        if (is_number(type) && strcmp(name, sheaf_type_name(type)) == 0)
            return type;
    die(EXIT_USAGE, "--type must be " TYPE_NAMES ", not '%s'", name);
}

static void set_once(const char **option, const char *name)
{
    if (*option)
        die(EXIT_USAGE, "--%s is given twice", name);
    *option = optarg;
}

static void take(options *o, int code, const char *name)
{
    switch (code) {
    case 'o': set_once(&o->on, name); break;
    case 'm': set_once(&o->mask, name); break;
    case 'w': set_once(&o->with, name); break;
    case 'b': set_once(&o->by, name); break;
    case 's': set_once(&o->save, name); break;
    case 'V': set_once(&o->var, name); break;
    case 'a': set_once(&o->axis, name); break;
    case 'f': set_once(&o->fill, name); break;
    case 'O': set_once(&o->out, name); break;
    case 'H': set_once(&o->header, name); break;
    case 'B': o->big_endian = true; break;
    case 'd': o->decimal_comma = true; break;
    case 'p': o->plot = true; break;
    case 't': o->type = type_named(optarg); break;
    case 'R': o->raw = true; break;
    case 'n': o->skip_nan = true; break;
    case 'K': o->keep_keys = true; break;
    case 'e': o->exact = true; break;
    case 'c': o->count = true; break;
    case 'j': o->json = true; break;
    default: o->report = true;
    }
}

static void check_values(options *o)
{
    double fill = 0;
    const number_rules any_number = {SHEAF_F64, MAY_ROUND};
    if ((o->raw || o->big_endian) && !o->type)
        die(EXIT_USAGE, "--%s needs --type", o->raw ? "raw" : "big-endian");
    if (o->fill && parse_number(o->fill, strlen(o->fill), &any_number, &fill) != PARSED)
        die(EXIT_USAGE, "--fill must be a number, not '%s'", o->fill);
    if (o->header && !parse_whole_number(o->header, &o->header_line))
        die(EXIT_USAGE, "--header must be the number of a line, or 0, not '%s'", o->header);
}

/* -:NAME is a column of standard input, so its dash is hidden while getopt looks for options. */
enum { HIDDEN_DASH = '\1' };

static void replace_first_bytes(int argc, char **argv, char old, char new)
{
    for (int i = 1; i < argc; i++)
        if (argv[i][0] == old && argv[i][1] == ':')
            argv[i][0] = new;
}

options options_parse(int argc, char **argv, const char *allowed)
{
    options o = {0};
    replace_first_bytes(argc, argv, '-', HIDDEN_DASH);
    for (int code = 0; (code = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        char spaced[32];
        if (code == 'h' || code == 'v') {
            (void)(code == 'h' ? fputs(usage, stdout) : printf("sheaf %s\n", sheaf_version()));
            exit(EXIT_SUCCESS);
        }
        if (code == ':')
            die(EXIT_USAGE, "%s needs a value", argv[optind - 1]);
        if (code == '?' && strncmp(argv[optind - 1], "--", 2) != 0)
            die(EXIT_USAGE, "unknown option -%c; see sheaf --help", optopt);
        if (code == '?')
            die(EXIT_USAGE, "unknown option %s; see sheaf --help", argv[optind - 1]);
        (void)snprintf(spaced, sizeof spaced, " %s ", name_of_option(code));
        if (!strstr(allowed, spaced))
            die(EXIT_USAGE, "%s does not take --%s; see sheaf --help", argv[0],
                name_of_option(code));
        take(&o, code, name_of_option(code));
    }
    replace_first_bytes(argc, argv, HIDDEN_DASH, '-');
    check_values(&o);
    o.operands = argv + optind;
    o.operand_count = (size_t)(argc - optind);
    return o;
}

sheaf_ctx *context_for(const options *o)
{
    const char *usual = getenv("SHEAF_CONTEXT");
    sheaf_ctx *ctx = NULL;
    must_parse(sheaf_ctx_create(o->on ? o->on : usual && *usual ? usual : "cpu", &ctx));
    return ctx;
}
