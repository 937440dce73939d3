package club;

/** The least that a card must be: one object for each number, with the suits as CHSD. */
public class Card {
    private static final Card[] ALL = new Card[52];
    public final int rank, suit;

    public Card(int id) {
        rank = id % 13;
        suit = id / 13;
    }

    public static Card getCard(int id) {
        return ALL[id] == null ? ALL[id] = new Card(id) : ALL[id];
    }

    @Override
    public String toString() {
        return "" + "A23456789TJQK".charAt(rank) + "CHSD".charAt(suit);
    }
}
