// Runs one test's lines in C++. results.rs describes what it writes.
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <exception>
#include <sstream>
#include <string>
#include <type_traits>
#include <typeinfo>

void homeplate_run(unsigned number);

namespace homeplate {
inline std::FILE *open_ours(const char *name, const char *mode) {
    return std::fopen((std::string(std::getenv("TMPDIR")) + "/" + name).c_str(), mode);
}

inline void tell(const std::string &line) {
    static std::FILE *results = open_ours("homeplate-results", "ab");
    std::fprintf(results, "%s\n", line.c_str());
    std::fflush(results);
}

inline std::string quoted(const std::string &text) {
    std::string out = "\"";
    for (unsigned char letter : text) {
        char shown[8];
        std::snprintf(shown, sizeof shown, letter < ' ' || letter == '"' || letter == '\\' ? "\\u%04x" : "%c", letter);
        out += shown;
    }
    return out + '"';
}

inline std::string name_of(const std::type_info &kind) {
    char *name = abi::__cxa_demangle(kind.name(), nullptr, nullptr, nullptr);
    std::string copy = name ? name : kind.name();
    std::free(name);
    return copy;
}

#define HOMEPLATE_TRAIT(name, ...)                                          \
    template <class T, class = void> constexpr bool name = false;           \
    template <class T> constexpr bool name<T, std::void_t<__VA_ARGS__>> = true;
HOMEPLATE_TRAIT(is_a_range, decltype(std::begin(std::declval<const T &>())))
HOMEPLATE_TRAIT(is_a_set, typename T::key_type)
HOMEPLATE_TRAIT(is_a_map, typename T::mapped_type)
HOMEPLATE_TRAIT(is_a_tuple, decltype(std::tuple_size<T>::value))
HOMEPLATE_TRAIT(is_optional, decltype(std::declval<const T &>().has_value()), decltype(*std::declval<const T &>()))
HOMEPLATE_TRAIT(is_printable, decltype(std::declval<std::ostream &>() << std::declval<T &>()))

template <bool asks_objects, class T> std::string written(const T &value);

template <bool asks_objects, class T, std::size_t... at> std::string parts(const T &tuple, std::index_sequence<at...>) {
    using std::get;
    return (("[" + written<asks_objects>(get<0>(tuple))) + ... + (", " + written<asks_objects>(get<at + 1>(tuple)))) + "]";
}

template <bool asks_objects, class T> std::string written(const T &value) {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::nullptr_t>) {
        return std::is_same_v<T, bool> ? (bool(value) ? "true" : "false") : "null";
    } else if constexpr (std::is_same_v<T, char>) {
        return homeplate::quoted(std::string(1, value));
    } else if constexpr (std::is_floating_point_v<T>) {
        if (value != value || value - value != 0) return value != value ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
        char shown[40];
        std::snprintf(shown, sizeof shown, "%.*g", sizeof(T) < sizeof(double) ? 6 : 15, double(value));
        return shown;
    } else if constexpr (std::is_integral_v<T>) {
        return std::to_string(+value);
    } else if constexpr (std::is_enum_v<T>) {
        return std::to_string(static_cast<long long>(value));
    } else if constexpr (std::is_pointer_v<T>) {
        if constexpr (asks_objects && std::is_convertible_v<T, const char *>) {
            if (value) return homeplate::quoted(value);
        }
        return value ? "<\"pointer\">" : "null";
    } else if constexpr (std::is_convertible_v<const T &, std::string_view>) {
        return homeplate::quoted(std::string(std::string_view(value)));
    } else if constexpr (is_a_range<T> && (asks_objects || std::is_array_v<T> || is_a_set<T> || !is_printable<T>)) {
        std::string items;
        for (const auto &item : value) {
            items += items.empty() ? "" : ", ";
            if constexpr (is_a_map<T>) items += written<asks_objects>(item.first) + ": " + written<asks_objects>(item.second);
            else items += written<asks_objects>(item);
        }
        return is_a_set<T> ? "{" + items + "}" : "[" + items + "]";
    } else if constexpr (is_a_tuple<T>) {
        return parts<asks_objects>(value, std::make_index_sequence<std::tuple_size<T>::value - 1>());
    } else if constexpr (is_optional<T>) {
        return value.has_value() ? written<asks_objects>(*value) : "null";
    } else if constexpr (asks_objects && is_printable<T>) {
        std::ostringstream text;
        text << const_cast<T &>(value);
        return "<" + homeplate::quoted(text.str()) + ">";
    } else {
        return "<" + homeplate::quoted(name_of(typeid(T))) + ">";
    }
}

inline std::string with_its_ancestors(const std::type_info &kind) {
    std::string names = "\t" + name_of(kind);
#ifdef __GLIBCXX__
    if (auto one = dynamic_cast<const abi::__si_class_type_info *>(&kind)) names += with_its_ancestors(*one->__base_type);
    if (auto many = dynamic_cast<const abi::__vmi_class_type_info *>(&kind)) {
        for (unsigned at = 0; at < many->__base_count; at++) names += with_its_ancestors(*many->__base_info[at].__base_type);
    }
#else
#define HOMEPLATE_ANCESTOR(name) \
    try { throw; } catch (const std::name &) { names += "\t" #name; } catch (...) {}
    HOMEPLATE_ANCESTOR(invalid_argument) HOMEPLATE_ANCESTOR(out_of_range) HOMEPLATE_ANCESTOR(domain_error)
    HOMEPLATE_ANCESTOR(logic_error) HOMEPLATE_ANCESTOR(runtime_error) HOMEPLATE_ANCESTOR(exception)
#endif
    return names;
}
} // namespace homeplate

inline void homeplate_at(int line) { homeplate::tell("at\t" + std::to_string(line)); }

template <class T> void homeplate_variable(const std::string &name, const T &value) {
    homeplate::tell("var\t" + name + "\t" + homeplate::written<false>(value));
}

template <class T> void homeplate_got(const T &value) { homeplate::tell("got\t" + homeplate::written<true>(value)); }

inline void homeplate_raised() {
    std::string message;
    try {
        throw;
    } catch (const std::exception &error) {
        message = error.what();
    } catch (...) {
    }
    homeplate::tell("raised\t" + homeplate::quoted(message) + homeplate::with_its_ancestors(*abi::__cxa_current_exception_type()));
}

int main() {
    unsigned number = 0;
    std::FILE *given = homeplate::open_ours("homeplate-case", "r");
    if (!given || std::fscanf(given, "%u", &number) != 1) return 2;
    std::fclose(given);
    homeplate_run(number);
    homeplate::tell("done");
}
