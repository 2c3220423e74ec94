import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Writes a log, and for each record a row of truth: file, line, site and request. */
final class TruthLog {
    private static final List<String> LOGGING_CLASSES = List.of(
            "Truth",
            "io.netty.util.internal.logging.",
            "java.util.logging.",
            "org.apache.commons.logging.",
            "org.apache.juli.",
            "org.apache.log4j.",
            "org.apache.logging.",
            "org.apache.spark.internal.Logging",
            "org.apache.spark.internal.SparkLogger",
            "org.eclipse.jetty.util.log.",
            "org.slf4j.",
            "scala.runtime.java8.");

    // Scala copies a forwarder for each of these into every class that mixes in Spark's trait.
    private static final Pattern FORWARDER =
            Pattern.compile("log(Trace|Debug|Info|Warning|Error|BasedOnLevel)|withLogContext");

    private final Path path = Path.of(System.getProperty("recording.log"));
    private final Writer log;
    private final Writer truth;
    private long nextLine = 1;

    TruthLog() throws IOException {
        log = Files.newBufferedWriter(path);
        truth = Files.newBufferedWriter(Path.of(System.getProperty("recording.truth")));
    }

    /** Must run on the thread that logs. The request is null where it is not known. */
    synchronized void write(String record, String request) {
        String row = String.format("%s,%d,%s,\"%s\"\n", path.getFileName(), nextLine, site(),
                request == null ? "" : request);
        nextLine += record.chars().filter(character -> character == '\n').count();

        try {
            log.append(record).flush();
            truth.append(row).flush();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String site() {
        StackWalker.StackFrame frame = StackWalker.getInstance()
                .walk(frames -> frames.dropWhile(TruthLog::isLogging).findFirst())
                .orElseThrow();
        return frame.getClassName() + ":" + frame.getLineNumber();
    }

    private static boolean isLogging(StackWalker.StackFrame frame) {
        return LOGGING_CLASSES.stream().anyMatch(frame.getClassName()::startsWith)
                || FORWARDER.matcher(frame.getMethodName()).matches();
    }
}
