import java.util.Random;
import java.util.Scanner;

/** A model solution that reads with a Scanner. */
public class Baseball {
    private static final Scanner INPUT = new Scanner(System.in);
    private static final Random RANDOM = new Random();

    private static String ask(String prompt, String atTheEnd) {
        System.out.print(prompt);
        return INPUT.hasNextLine() ? INPUT.nextLine() : atTheEnd;
    }

    private static boolean isValid(String text) {
        return text.matches("[1-9][0-9][0-9]")
                && text.charAt(0) != text.charAt(1)
                && text.charAt(0) != text.charAt(2)
                && text.charAt(1) != text.charAt(2);
    }

    private static boolean winsAGame() {
        String secret = "";
        while (!isValid(secret)) {
            secret = String.valueOf(100 + RANDOM.nextInt(900));
        }
        System.out.println("Random Number is :  " + secret);
        while (true) {
            String guess = ask("Input guess number : ", "0");
            if (guess.equals("0")) {
                return false;
            }
            if (!isValid(guess)) {
                System.out.println("Wrong Input, Input again");
                continue;
            }
            int strikes = 0;
            int balls = 0;
            for (int i = 0; i < 3; i++) {
                int place = secret.indexOf(guess.charAt(i));
                strikes += place == i ? 1 : 0;
                balls += place != i && place >= 0 ? 1 : 0;
            }
            System.out.println("Strikes : " + strikes + " , Balls : " + balls);
            if (strikes == 3) {
                return true;
            }
        }
    }

    private static boolean wantsAnother() {
        while (true) {
            String answer = ask("You win, one more(Y/N)?", "n").toLowerCase();
            if (answer.matches("y|yes|n|no")) {
                return answer.startsWith("y");
            }
            System.out.println("Wrong Input, Input again");
        }
    }

    public static void main(String[] args) {
        System.out.println("Play Baseball");
        boolean goesOn = true;
        while (goesOn) {
            goesOn = winsAGame() && wantsAnother();
        }
        System.out.println("Thank you for using this program");
        System.out.println("End of the Game");
    }
}
