package shop;

import java.io.IOException;
import java.io.UncheckedIOException;

/** What each process does first. */
final class Node {
    private Node() {}

    static void prepare() throws IOException {
        Truth.install();
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
        new Thread(Node::exitWithLauncher).start();
    }

    /** The launcher holds standard input open, so no node outlives it. */
    private static void exitWithLauncher() {
        try {
            System.in.readAllBytes();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Runtime.getRuntime().halt(1);
    }
}
