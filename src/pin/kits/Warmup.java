package homeplate;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Scanner;
import java.util.StringTokenizer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Does what beginners' programs do, so that the classes that they need go into an archive. */
final class Warmup implements Pins.Watched {
    private record Pair(int left, String right) {}

    private Warmup() {}

    public static void main(String[] words) throws IOException {
        new Scanner(System.in).reset();
        new BufferedReader(new InputStreamReader(System.in)).ready();
        new BufferedWriter(new OutputStreamWriter(System.out)).flush();
        Scanner typed = new Scanner("1 2.5 a\nb, c\n");
        System.out.printf("%,d %.2f %-5s%n", typed.nextInt(), typed.nextDouble(), typed.next());
        typed.nextLine();
        List<String> parts = Arrays.stream(typed.nextLine().split("[,]")).map(String::trim).distinct()
                .sorted(Comparator.comparing(String::length)).collect(Collectors.toList());
        Pins.shuffle(parts);
        System.out.println(new StringTokenizer(String.join(" ", parts)).nextToken().matches("\\d+|\\p{L}"));
        System.out.println(IntStream.range(0, 3).filter(one -> one > Pins.random()).boxed().toList());
        System.out.println("abc".chars().mapToObj(Integer::toString).collect(Collectors.joining()));
        System.out.println(parts.stream().mapToInt(String::length).sum() + " " + new Pair(1, "a"));
        System.out.println(parts.stream().collect(Collectors.toSet()).stream().anyMatch(String::isEmpty));
        System.out.println(Pins.localDateTime());
    }
}
