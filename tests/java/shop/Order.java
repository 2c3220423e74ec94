package shop;

import java.io.Serializable;

/** A request to buy something. */
final class Order implements Serializable {
    private static final long serialVersionUID = 1;

    final long id;
    final String item;
    final int quantity;

    // Assigned on the way. The back nodes print only this.
    long ticket;

    Order(long id, String item, int quantity) {
        this.id = id;
        this.item = item;
        this.quantity = quantity;
    }

    @Override
    public String toString() {
        return "order " + id + " for " + item;
    }
}
