import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Runs one compiler again and again. Each typed line names a file of its arguments. */
final class WarmCompiler {
    private WarmCompiler() {}

    public static void main(String[] words) throws IOException, ReflectiveOperationException {
        // Kotlin's compiler then keeps what it has read of the libraries.
        System.setProperty("kotlin.environment.keepalive", "true");
        System.setProperty("java.awt.headless", "true");
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String file = lines.readLine(); file != null; file = lines.readLine()) {
            String[] arguments = Files.readString(Path.of(file)).split("\0", -1);
            System.out.println(builds(words[0], arguments) ? "built" : "refused");
        }
    }

    private static boolean builds(String compiler, String[] arguments) throws ReflectiveOperationException {
        PrintStream unread = new PrintStream(OutputStream.nullOutputStream());
        if (compiler.equals("javac")) {
            return ToolProvider.findFirst("javac").orElseThrow().run(unread, unread, arguments) == 0;
        }
        Class<?> kotlin = Class.forName(compiler);
        Object status = kotlin.getMethod("exec", PrintStream.class, String[].class)
                .invoke(kotlin.getConstructor().newInstance(), unread, arguments);
        return status.toString().equals("OK");
    }
}
