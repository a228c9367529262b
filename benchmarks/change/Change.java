import java.util.Scanner;

public final class Change {
    private Change() {}

    public static void main(String[] words) {
        System.out.print("Price: ");
        int change = 1000 - new Scanner(System.in).nextInt();
        System.out.println("500 won: " + change / 500);
        System.out.printf("100 won: %d%n", change % 500 / 100);
    }
}
