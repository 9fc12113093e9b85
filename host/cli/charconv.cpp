#include "charconv.h"

#include <charconv>
#include <cstring>

template <typename T> static bool parse(const char *text, size_t length, void *element)
{
    const auto [end, error] = std::from_chars(text, text + length, *static_cast<T *>(element));
    return error == std::errc() && end == text + length;
}

template <typename T, typename... Format>
static char *print(char *text, size_t room, const void *element, Format... format)
{
    T value;
    std::memcpy(&value, element, sizeof value);
    return std::to_chars(text, text + room, value, format...).ptr;
}

bool from_chars(const char *text, size_t length, sheaf_type type, void *element)
{
    switch (type) {
    case SHEAF_I32: return parse<int32_t>(text, length, element);
    case SHEAF_I64: return parse<int64_t>(text, length, element);
    case SHEAF_F32: return parse<float>(text, length, element);
    case SHEAF_F64: return parse<double>(text, length, element);
    default: return false;
    }
}

char *to_chars(char *text, size_t room, sheaf_type type, const void *element)
{
    switch (type) {
    case SHEAF_F32: return print<float>(text, room, element, std::chars_format::scientific);
    case SHEAF_F64: return print<double>(text, room, element, std::chars_format::scientific);
    case SHEAF_U64: return print<uint64_t>(text, room, element);
    default: return print<int64_t>(text, room, element);
    }
}
