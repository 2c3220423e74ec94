package shapes;

import java.io.IOException;
import org.apache.spark.internal.LogKeys;
import org.apache.spark.internal.MDC;
import org.apache.spark.internal.SparkLogger;

/** SparkLogger, through which Spark's Java code logs. */
public class SparkFromJava {
    private static final SparkLogger LOG = new SparkLogger(SparkFromJava.class);

    public static void main(String[] arguments) {
        messages(31L, "alder", new IOException("reset"));
    }

    static void messages(long task, String machine, IOException failure) {
        LOG.info("Task {} spills on {}", MDC.of(LogKeys.TASK_ID, task), MDC.of(LogKeys.HOST, machine)); // INFO Task {TASK_ID} spills on {HOST}
        LOG.error("Cannot reach {}", failure, MDC.of(LogKeys.HOST, machine)); // ERROR Cannot reach {HOST}
        LOG.debug("Task {} freed a page", task); // DEBUG Task {task} freed a page
    }
}
