package homeplate;

import java.io.Console;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Gives a JVM program the grader's dice and clock. class_file.rs turns its calls to these, and
 * run_file.rs describes the file that they read.
 */
public final class Pins {
    private static final int SEED = 0, START = 1, PASSED = 2, LISTED = 3, TAKEN = 64, COUNT = 65, LIST = 66;
    /** The places of our notes, in bytes. */
    private static final int DREW = 32, SHUFFLED = 33, REAL_CLOCK = 34, REAL_DATE = 35, RAISED = 40;
    private static final boolean[] noted = new boolean[RAISED + 1];
    private static final long SECOND = 1_000_000_000L;
    /** A turn that sleeps more often and longer than this is a loop that never ends. */
    private static final long MOST_SLEEPS = 2000, MOST_SLEPT = 600 * SECOND;

    private static final RandomAccessFile file = open(System.getenv("HOMEPLATE_PINS"));
    private static final Random entropy = file == null ? new Random() : new Random(word(SEED));
    private static final long start = word(START);
    private static final Random uneven = new Random(start);
    private static final Dice shared = new Dice();
    private static long listed = word(LISTED), passed, spent, reads, sleeps, slept;

    private Pins() {}

    private static RandomAccessFile open(String path) {
        try {
            return path == null ? null : new RandomAccessFile(path, "rw");
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static synchronized long word(long place) {
        if (file == null) return 0;
        byte[] bytes = new byte[8];
        try {
            file.seek(8 * place);
            file.readFully(bytes);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        long value = 0;
        for (byte part : bytes) value = value << 8 | part & 0xff;
        return value;
    }

    private static void note(int place) {
        if (!noted[place]) note(place, "1");
    }

    private static synchronized void note(int place, String text) {
        noted[place] = true;
        if (file == null) return;
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        try {
            file.seek(place);
            file.write(bytes, 0, Math.min(bytes.length, 400));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** Added to each class with a main. For its default method, the JVM initialises it first. */
    public interface Watched {
        Object HOMEPLATE = new Handler();

        default void homeplate() {}
    }

    static final class Handler implements Thread.UncaughtExceptionHandler {
        Handler() {
            Thread.setDefaultUncaughtExceptionHandler(this);
            Marks.install();
        }

        @Override
        public void uncaughtException(Thread thread, Throwable error) {
            System.err.print("Exception in thread \"".concat(thread.getName()).concat("\" "));
            List<StackTraceElement> frames = new ArrayList<>();
            for (StackTraceElement frame : error.getStackTrace()) {
                if (!frame.getClassName().startsWith("homeplate.")) frames.add(frame);
            }
            error.setStackTrace(frames.toArray(new StackTraceElement[0]));
            error.printStackTrace();
            Marks.crashed(error);
            if (!thread.getName().equals("main")) return;
            StringBuilder names = new StringBuilder();
            for (Class<?> kind = error.getClass(); kind != Object.class; kind = kind.getSuperclass()) {
                names.append(kind.getSimpleName()).append('\n');
            }
            note(RAISED, names.toString());
        }
    }

    /** A listed draw, as a place from 0 to 1 and as a whole number whose remainder is right. */
    private record Draw(double place, int whole) {
        long between(long origin, long bound) {
            return origin + (long) (place * ((double) bound - origin));
        }
    }

    private static Draw draw() {
        note(DREW);
        return listed == 0 ? null : takeDraw();
    }

    private static synchronized Draw takeDraw() {
        long taken = word(TAKEN);
        if (taken >= word(COUNT)) {
            listed &= 2;
            return null;
        }
        try {
            file.seek(8 * TAKEN);
            file.writeLong(taken + 1);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return new Draw(word(LIST + 2 * taken) / (double) (1L << 53), (int) word(LIST + 2 * taken + 1));
    }

    /** Stands for Random and for ThreadLocalRandom. */
    public static class Dice extends Random {
        private static final long serialVersionUID = 1;

        public Dice() {
            super(entropy.nextLong());
        }

        public Dice(long seed) {
            super(seed);
        }

        public static Dice current() {
            return shared;
        }

        @Override
        protected int next(int bits) {
            note(DREW);
            return super.next(bits);
        }

        @Override
        public int nextInt() {
            Draw draw = draw();
            return draw == null ? super.nextInt() : draw.whole;
        }

        @Override
        public int nextInt(int bound) {
            Draw draw = bound > 0 ? draw() : null;
            return draw == null ? super.nextInt(bound) : (int) draw.between(0, bound);
        }

        @Override
        public int nextInt(int origin, int bound) {
            Draw draw = origin < bound ? draw() : null;
            return draw == null ? super.nextInt(origin, bound) : (int) draw.between(origin, bound);
        }

        @Override
        public long nextLong(long bound) {
            Draw draw = bound > 0 ? draw() : null;
            return draw == null ? super.nextLong(bound) : draw.between(0, bound);
        }

        @Override
        public long nextLong(long origin, long bound) {
            Draw draw = origin < bound ? draw() : null;
            return draw == null ? super.nextLong(origin, bound) : draw.between(origin, bound);
        }

        @Override
        public double nextDouble() {
            Draw draw = draw();
            return draw == null ? super.nextDouble() : draw.place;
        }

        @Override
        public float nextFloat() {
            Draw draw = draw();
            return draw == null ? super.nextFloat() : (float) draw.place;
        }

        @Override
        public boolean nextBoolean() {
            Draw draw = draw();
            return draw == null ? super.nextBoolean() : draw.place >= 0.5;
        }

        @Override
        public IntStream ints(int origin, int bound) {
            IntStream usual = super.ints(origin, bound);
            return listed == 0 ? usual : IntStream.generate(() -> nextInt(origin, bound));
        }

        @Override
        public IntStream ints(long size, int origin, int bound) {
            IntStream usual = super.ints(size, origin, bound);
            return listed == 0 ? usual : ints(origin, bound).limit(size);
        }
    }

    public static class SecureDice extends SecureRandom {
        private static final long serialVersionUID = 1;

        public SecureDice() {}

        public SecureDice(byte[] seed) {}

        @Override
        public void nextBytes(byte[] bytes) {
            note(DREW);
            entropy.nextBytes(bytes);
        }

        @Override
        public int nextInt(int bound) {
            return shared.nextInt(bound);
        }

        @Override
        public int nextInt(int origin, int bound) {
            return shared.nextInt(origin, bound);
        }

        @Override
        public double nextDouble() {
            return shared.nextDouble();
        }

        @Override
        public boolean nextBoolean() {
            return shared.nextBoolean();
        }
    }

    public static double random() {
        return shared.nextDouble();
    }

    public static void shuffle(List<?> list) {
        shuffle(list, entropy);
    }

    public static void shuffle(List<?> list, Random dice) {
        note(DREW);
        note(SHUFFLED);
        Collections.shuffle(list, dice);
    }

    public static UUID randomUuid() {
        return new UUID(entropy.nextLong() & ~0xf000L | 0x4000L, entropy.nextLong() >>> 2 | 1L << 63);
    }

    public static SecureRandom strong() {
        return new SecureDice();
    }

    /** Nanoseconds since the start. */
    private static synchronized long look() {
        Thread thread = Thread.currentThread();
        if (Thread.activeCount() > 1 || !thread.getName().equals("main")) note(REAL_CLOCK);
        long latest = word(PASSED);
        if (latest != passed) {
            passed = latest;
            reads = sleeps = slept = 0;
        }
        // Each look takes longer than the last, so that a loop that waits for the clock ends soon.
        reads = Math.min(reads + 1, 1000);
        spent += 1000 * reads + uneven.nextInt(1000);
        return passed + spent;
    }

    public static long nanoTime() {
        return start == 0 ? System.nanoTime() : look() + start % (100_000 * SECOND);
    }

    public static long currentTimeMillis() {
        return start == 0 ? System.currentTimeMillis() : (start + look()) / 1_000_000;
    }

    public static Instant instant() {
        return start == 0 ? Instant.now() : Instant.ofEpochSecond(0, start + look());
    }

    public static ZonedDateTime zonedDateTime() {
        note(REAL_DATE);
        return instant().atZone(ZoneId.systemDefault());
    }

    public static LocalDateTime localDateTime() {
        return zonedDateTime().toLocalDateTime();
    }

    public static LocalDate localDate() {
        return zonedDateTime().toLocalDate();
    }

    public static LocalTime localTime() {
        return zonedDateTime().toLocalTime();
    }

    public static Calendar calendar() {
        note(REAL_DATE);
        Calendar calendar = Calendar.getInstance();
        calendar.setTimeInMillis(currentTimeMillis());
        return calendar;
    }

    @SuppressWarnings("deprecation")
    public static class Now extends Date {
        private static final long serialVersionUID = 1;

        public Now() {
            super(currentTimeMillis());
            note(REAL_DATE);
        }

        public Now(long milliseconds) {
            super(milliseconds);
        }

        public Now(String text) {
            super(text);
        }

        public Now(int year, int month, int day) {
            super(year, month, day);
        }

        public Now(int year, int month, int day, int hour, int minute) {
            super(year, month, day, hour, minute);
        }

        public Now(int year, int month, int day, int hour, int minute, int second) {
            super(year, month, day, hour, minute, second);
        }
    }

    /** A console reads past `System.in`, where no wait is marked. Over pipes there is none at all. */
    public static String readLine(Console console) {
        return readLine(console, "");
    }

    public static String readLine(Console console, String form, Object... values) {
        return console == null || Marks.isWanted() ? Marks.ask(String.format(form, values)) : console.readLine(form, values);
    }

    /** Kotlin's coroutines wait like this. */
    public static void park(Object blocker, long nanoseconds) {
        note(REAL_CLOCK);
        LockSupport.parkNanos(blocker, nanoseconds);
    }

    public static void park(long nanoseconds) {
        park(null, nanoseconds);
    }

    public static void sleep(long milliseconds) throws InterruptedException {
        sleep(milliseconds, 0);
    }

    public static void sleep(long milliseconds, int nanoseconds) throws InterruptedException {
        if (start == 0 || milliseconds < 0 || milliseconds > Integer.MAX_VALUE) {
            Thread.sleep(milliseconds, nanoseconds);
            return;
        }
        look();
        spent += 1_000_000 * milliseconds + nanoseconds;
        slept += 1_000_000 * milliseconds + nanoseconds;
        if (++sleeps <= MOST_SLEEPS || slept <= MOST_SLEPT) return;
        Marks.sleepsForGood();
        Thread.sleep(Long.MAX_VALUE);
    }

    public static void sleep(Duration length) throws InterruptedException {
        sleep(TimeUnit.NANOSECONDS, TimeUnit.NANOSECONDS.convert(length));
    }

    public static void sleep(TimeUnit unit, long length) throws InterruptedException {
        if (length > 0) sleep(unit.toMillis(length), (int) (unit.toNanos(length) % 1_000_000));
    }
}
