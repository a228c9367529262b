import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Scanner;

/** A model solution with all four optional parts. */
public class Main {
    private static final Scanner INPUT = new Scanner(System.in);
    private static final List<Integer> RECORDS = new ArrayList<>();

    private static String drawSecret() {
        List<String> digits = new ArrayList<>(List.of("0123456789".split("")));
        do {
            Collections.shuffle(digits);
        } while (digits.get(0).equals("0"));
        return String.join("", digits.subList(0, 3));
    }

    private static boolean hasRepeat(String text) {
        return text.charAt(0) == text.charAt(1)
                || text.charAt(1) == text.charAt(2)
                || text.charAt(0) == text.charAt(2);
    }

    private static boolean isValid(String text) {
        return text.matches("[0-9]{3}") && !hasRepeat(text);
    }

    private static String hint(int strikes, int balls) {
        if (strikes + balls == 0) {
            return "Nothing";
        }
        return ((strikes > 0 ? strikes + "스트라이크 " : "") + (balls > 0 ? balls + "볼" : "")).trim();
    }

    private static String readGuess() {
        System.out.println("숫자를 입력하세요");
        return INPUT.nextLine();
    }

    private static void play() {
        String secret = drawSecret();
        int attempts = 0;
        System.out.println("< 게임을 시작합니다 >");
        while (true) {
            String guess = readGuess();
            if (!isValid(guess)) {
                System.out.println("올바르지 않은 입력값입니다");
                continue;
            }
            attempts++;
            int strikes = 0;
            int balls = 0;
            for (int i = 0; i < 3; i++) {
                if (guess.charAt(i) == secret.charAt(i)) {
                    strikes++;
                } else if (secret.indexOf(guess.charAt(i)) >= 0) {
                    balls++;
                }
            }
            if (strikes == 3) {
                break;
            }
            System.out.println(hint(strikes, balls));
        }
        System.out.println("정답입니다!");
        RECORDS.add(attempts);
    }

    private static void showRecords() {
        System.out.println("< 게임 기록 보기 >");
        for (int i = 0; i < RECORDS.size(); i++) {
            System.out.println((i + 1) + "번째 게임 : 시도 횟수 - " + RECORDS.get(i));
        }
    }

    private static void menu() {
        while (true) {
            System.out.println("환영합니다! 원하시는 번호를 입력해주세요");
            System.out.println("1. 게임 시작하기  2. 게임 기록 보기  3. 종료하기");
            String choice = INPUT.nextLine();
            switch (choice) {
                case "1" -> play();
                case "2" -> showRecords();
                case "3" -> {
                    return;
                }
                default -> System.out.println("올바른 숫자를 입력해주세요!");
            }
        }
    }

    public static void main(String[] args) {
        menu();
        System.out.println("< 숫자 야구 게임을 종료합니다 >");
    }
}
