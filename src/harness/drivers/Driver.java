package homeplate;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs one test's lines, for Java and for Kotlin. results.rs describes what it writes. */
public final class Driver {
    private static final int DEEPEST = 40;
    private static OutputStream results;

    private Driver() {}

    public static void main(String[] words) throws Throwable {
        String temporary = System.getenv("TMPDIR");
        results = new FileOutputStream(temporary.concat("/homeplate-results"), true);
        String number = Files.readString(Path.of(temporary, "homeplate-case"));
        try {
            Class.forName("THE_TESTS").getMethod("test".concat(number)).invoke(null);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
        tell("done");
        System.out.flush();
        Runtime.getRuntime().halt(0);
    }

    private static void tell(String... fields) {
        try {
            results.write(String.join("\t", fields).concat("\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static void at(int line) {
        tell("at", Integer.toString(line));
    }

    public static void variable(String name, Object value) {
        tell("var", name, written(value, false, 0));
    }

    public static void got(Object value) {
        tell("got", written(value, true, 0));
    }

    public static void raised(Throwable error) {
        List<String> fields = new ArrayList<>(List.of("raised", quoted(error.getMessage() == null ? "" : error.getMessage())));
        for (Class<?> kind = error.getClass(); kind != null; kind = kind.getSuperclass()) fields.add(kind.getSimpleName());
        tell(fields.toArray(new String[0]));
    }

    private static String quoted(String text) {
        StringBuilder out = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter >= ' ' && letter != '"' && letter != '\\') out.append(letter);
            else out.append("\\u").append(Integer.toHexString(0x10000 + letter).substring(1));
        }
        return out.append('"').toString();
    }

    private static String joined(String opening, List<String> items, String closing) {
        return opening.concat(String.join(", ", items)).concat(closing);
    }

    private static String written(Object value, boolean asksObjects, int depth) {
        if (value == null) return "null";
        String kind = value.getClass().getName();
        boolean isBuiltIn = kind.startsWith("java.") || kind.startsWith("kotlin.");
        if (value instanceof Boolean || (value instanceof Number && isBuiltIn)) return value.toString();
        if (value instanceof CharSequence || value instanceof Character) return quoted(value.toString());
        List<String> items = new ArrayList<>();
        if (depth < DEEPEST && value.getClass().isArray()) {
            for (int at = 0; at < Array.getLength(value); at++) items.add(written(Array.get(value, at), asksObjects, depth + 1));
            return joined("[", items, "]");
        }
        if (depth < DEEPEST && value instanceof Map && (isBuiltIn || asksObjects)) {
            for (Map.Entry<?, ?> pair : ((Map<?, ?>) value).entrySet()) {
                items.add(written(pair.getKey(), asksObjects, depth + 1).concat(": ").concat(written(pair.getValue(), asksObjects, depth + 1)));
            }
            return joined("{", items, "}");
        }
        if (depth < DEEPEST && value instanceof Collection && (isBuiltIn || asksObjects)) {
            for (Object item : (Collection<?>) value) items.add(written(item, asksObjects, depth + 1));
            return !(value instanceof Set) ? joined("[", items, "]") : items.isEmpty() ? "set()" : joined("{", items, "}");
        }
        if (kind.equals("kotlin.Pair") || kind.equals("kotlin.Triple")) return written(parts(value), asksObjects, depth);
        // The usual text of an object holds its address, which differs from run to run.
        String text = asksObjects ? String.valueOf(value.toString()) : null;
        boolean hasNone = text == null || text.startsWith(kind.concat("@"));
        return "<".concat(quoted(hasNone ? value.getClass().getSimpleName() : text)).concat(">");
    }

    /** Kotlin's tuples. */
    private static List<Object> parts(Object tuple) {
        List<Object> parts = new ArrayList<>();
        try {
            for (String getter : List.of("getFirst", "getSecond", "getThird")) parts.add(tuple.getClass().getMethod(getter).invoke(tuple));
        } catch (ReflectiveOperationException noThird) {
            return parts;
        }
        return parts;
    }
}
