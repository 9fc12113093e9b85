/* The sheaf command: a thin client of the public interface. */
#include <errno.h>
#include <locale.h>

#include "commands.h"

#define READING_OPTIONS " on type raw big-endian var fill header decimal-comma "

static const struct command {
    const char *name;
    void (*run)(const options *o);
    const char *options;
} commands[] = {
    {"combine", run_combine,
     READING_OPTIONS "mask with by axis skip-nan keep-keys exact save out plot json report "},
    {"merge", run_merge, " save out plot json "},
    {"sets", run_sets, READING_OPTIONS "count json "},
    {"devices", run_devices, " json "},
};

int main(int argc, char **argv)
{
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    for (size_t i = 0; argc > 1 && i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(argv[1], commands[i].name) != 0)
            continue;
        const options o = options_parse(argc - 1, argv + 1, commands[i].options);
        commands[i].run(&o);
        if (fflush(stdout) != 0 || ferror(stdout))
            die(EXIT_BAD_INPUT, "cannot write the output: %s", strerror(errno));
        return EXIT_SUCCESS;
    }
    if (argc > 1 && argv[1][0] != '-')
        die(EXIT_USAGE, "unknown command '%s'; see sheaf --help", argv[1]);
    options_parse(argc, argv, "");
    die(EXIT_USAGE, "a command is missing; see sheaf --help");
}
