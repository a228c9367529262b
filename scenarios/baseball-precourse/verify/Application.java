package baseball;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Scanner;

/** A model solution that needs no library. */
public class Application {
    private static final Scanner INPUT = new Scanner(System.in);
    private static final Random RANDOM = new Random();

    private static String drawSecret() {
        List<String> digits = new ArrayList<>();
        while (digits.size() < 3) {
            String digit = String.valueOf(1 + RANDOM.nextInt(9));
            if (!digits.contains(digit)) {
                digits.add(digit);
            }
        }
        return String.join("", digits);
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new IllegalArgumentException("잘못된 값입니다");
        }
    }

    private static void play(String secret) {
        int strikes = 0;
        while (strikes < 3) {
            System.out.print("숫자를 입력해주세요 : ");
            String guess = INPUT.nextLine();
            require(guess.length() == 3);
            require(guess.matches("[1-9]*"));
            char[] typed = guess.toCharArray();
            require(typed[0] != typed[1] && typed[1] != typed[2] && typed[0] != typed[2]);
            int balls = 0;
            strikes = 0;
            for (int i = 0; i < 3; i++) {
                if (typed[i] == secret.charAt(i)) {
                    strikes++;
                } else if (secret.indexOf(typed[i]) >= 0) {
                    balls++;
                }
            }
            String hint = (balls > 0 ? balls + "볼 " : "") + (strikes > 0 ? strikes + "스트라이크" : "");
            System.out.println(hint.isEmpty() ? "낫싱" : hint.trim());
        }
        System.out.println("3개의 숫자를 모두 맞히셨습니다! 게임 종료");
    }

    public static void main(String[] args) {
        System.out.println("숫자 야구 게임을 시작합니다.");
        String answer = "1";
        while (answer.equals("1")) {
            play(drawSecret());
            System.out.println("게임을 새로 시작하려면 1, 종료하려면 2를 입력하세요.");
            answer = INPUT.nextLine();
            require(answer.matches("[12]"));
        }
    }
}
