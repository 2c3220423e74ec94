package shop;

enum Fault {
    NONE,
    /** Every step on back-2 takes longer. */
    SLOW,
    /** The process of back-2 is stopped for a while, halfway through. */
    PAUSE,
    /** A few orders pick many items. */
    REPEAT,
    /** Extra orders come all at once, halfway through. */
    BURST
}
