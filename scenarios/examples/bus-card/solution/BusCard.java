public class BusCard {
    private int balance;
    private int rides;

    public BusCard(int opening) {
        balance = opening;
    }

    public void topUp(int amount) {
        balance += amount;
    }

    public void pay(int fare) {
        if (fare > balance) throw new IllegalStateException("too little on the card");
        balance -= fare;
        rides++;
    }

    public int balance() {
        return balance;
    }

    public int rides() {
        return rides;
    }
}
