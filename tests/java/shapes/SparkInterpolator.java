package shapes;

import org.apache.spark.internal.LogEntry$;
import org.apache.spark.internal.LogKeys;
import org.apache.spark.internal.Logging;
import org.apache.spark.internal.MDC;
import org.apache.spark.internal.MessageWithContext;
import scala.Function0;
import scala.StringContext;
import scala.collection.immutable.Nil$;
import scala.runtime.ScalaRunTime$;

/** What scalac makes of Spark's log"..." strings. */
public class SparkInterpolator implements Logging {
    public static void main(String[] arguments) {
        SparkInterpolator scheduler = new SparkInterpolator();
        scheduler.onePiece(31L, "alder");
        scheduler.joinedPieces(7);
        scheduler.rawEscape("alder");
    }

    void onePiece(long task, String machine) {
        Function0<MessageWithContext> message = () -> {
            String[] parts = {"Starting task ", " on ", ""};
            MDC[] values = {MDC(LogKeys.TASK_ID, task), MDC(LogKeys.HOST, machine)};
            return LogStringContext(new StringContext(ScalaRunTime$.MODULE$.wrapRefArray(parts)))
                    .log(ScalaRunTime$.MODULE$.wrapRefArray(values));
        };
        logInfo(LogEntry$.MODULE$.from(message)); // INFO Starting task {TASK_ID} on {HOST}
    }

    @SuppressWarnings("unchecked")
    void joinedPieces(int count) {
        Function0<MessageWithContext> message = () -> {
            String[] opening = {"Adding a task set "};
            MessageWithContext first =
                    LogStringContext(new StringContext(ScalaRunTime$.MODULE$.wrapRefArray(opening)))
                            .log(Nil$.MODULE$);

            String[] parts = {"with ", " tasks"};
            MDC[] values = {MDC(LogKeys.NUM_TASKS, count)};
            MessageWithContext second =
                    LogStringContext(new StringContext(ScalaRunTime$.MODULE$.wrapRefArray(parts)))
                            .log(ScalaRunTime$.MODULE$.wrapRefArray(values));

            return first.$plus(second);
        };
        logInfo(LogEntry$.MODULE$.from(message)); // INFO Adding a task set with {NUM_TASKS} tasks
    }

    void rawEscape(String machine) {
        Function0<MessageWithContext> message = () -> {
            String[] parts = {"Excluding \\\"", "\\\" for now"};
            MDC[] values = {MDC(LogKeys.HOST, machine)};
            return LogStringContext(new StringContext(ScalaRunTime$.MODULE$.wrapRefArray(parts)))
                    .log(ScalaRunTime$.MODULE$.wrapRefArray(values));
        };
        logWarning(LogEntry$.MODULE$.from(message)); // WARN Excluding "{HOST}" for now
    }
}
