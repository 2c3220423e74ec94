package shop;

import java.io.Serializable;

/** A request to count the stock. */
final class Query implements Serializable {
    private static final long serialVersionUID = 1;

    final long number;

    Query(long number) {
        this.number = number;
    }
}
