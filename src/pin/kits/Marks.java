package homeplate;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOError;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Marks a JVM program's output with its waits and its lines. process/kit_marks.rs has the form. */
final class Marks {
    private static final int MOST_FRAMES = 48;
    private static final String wanted = System.getenv("HOMEPLATE_MARKS");
    private static final boolean tellsLines = wanted != null && !wanted.equals("waits");
    private static final Thread main = Thread.currentThread();
    private static final OutputStream terminal = new FileOutputStream(FileDescriptor.out);
    private static volatile boolean isReading;
    private static long taken;

    private Marks() {}

    static void install() {
        if (wanted == null) return;
        System.setIn(new BufferedInputStream(new Input()));
        if (tellsLines) {
            System.setOut(new PrintStream(new Output(System.out), true, StandardCharsets.UTF_8));
            System.setErr(new PrintStream(new Output(System.err), true, StandardCharsets.UTF_8));
        }
        if (wanted.equals("samples")) new Sampler().start();
        mark("H", "");
    }

    private static void mark(String kind, String text) {
        try {
            terminal.write("\033_hp".concat(kind).concat(text).concat("\033\\").getBytes(StandardCharsets.UTF_8));
        } catch (IOException closedByTheProgram) {
            // The grader then waits for silence.
        }
    }

    static boolean isWanted() {
        return wanted != null;
    }

    static String ask(String prompt) {
        System.out.print(prompt);
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try {
            for (int one; (one = System.in.read()) != '\n'; line.write(one)) {
                if (one < 0) return line.size() == 0 ? null : line.toString(StandardCharsets.UTF_8);
            }
        } catch (IOException error) {
            throw new IOError(error);
        }
        return line.toString(StandardCharsets.UTF_8);
    }

    static void sleepsForGood() {
        if (wanted != null) mark("B", Long.toString(taken));
    }

    static void crashed(Throwable error) {
        if (!tellsLines) return;
        boolean isWrapped = error instanceof ExceptionInInitializerError && error.getCause() != null;
        site(error instanceof StackOverflowError ? "O" : "X", (isWrapped ? error.getCause() : error).getStackTrace());
    }

    private static void site(String kind, StackTraceElement[] stack) {
        StringBuilder text = new StringBuilder();
        int count = 0;
        for (StackTraceElement frame : stack) {
            String owner = frame.getClassName();
            boolean isALibrarys = owner.startsWith("homeplate.") || owner.startsWith("kotlin.") || owner.startsWith("kotlinx.");
            if (frame.getModuleName() != null || isALibrarys || count++ >= MOST_FRAMES) continue;
            String folder = owner.substring(0, owner.lastIndexOf('.') + 1).replace('.', '/');
            text.append(frame.getLineNumber()).append('\037').append(folder).append(frame.getFileName());
            text.append('\037').append(frame.getMethodName()).append('\036');
        }
        mark(kind, text.toString());
    }

    /** Lies below all of the JVM's buffers. */
    private static final class Input extends FileInputStream {
        Input() {
            super(FileDescriptor.in);
        }

        @Override
        public int read(byte[] bytes, int from, int length) throws IOException {
            isReading = true;
            if (tellsLines) site("R", new Throwable().getStackTrace());
            Marks.mark(Thread.currentThread() == main ? "W" : "L", Long.toString(taken));
            int count = super.read(bytes, from, length);
            taken += Math.max(count, 1);
            isReading = false;
            return count;
        }
    }

    private static final class Output extends OutputStream {
        private final PrintStream usual;

        Output(PrintStream usual) {
            this.usual = usual;
        }

        @Override
        public void write(int one) {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int from, int length) {
            site("P", new Throwable().getStackTrace());
            usual.write(bytes, from, length);
            usual.flush();
            mark("P", "");
        }
    }

    private static final class Sampler extends Thread {
        /** Outside the program's own group, whose threads it may count. */
        Sampler() {
            super(main.getThreadGroup().getParent(), "homeplate");
            setDaemon(true);
        }

        @Override
        public void run() {
            while (main.isAlive()) {
                java.util.concurrent.locks.LockSupport.parkNanos(4_000_000);
                if (!isReading) site("S", main.getStackTrace());
            }
        }
    }
}
