package shapes;

import java.io.IOException;
import org.apache.spark.internal.Logging;
import scala.Function0;

/** What scalac makes of logInfo(s"..."): a closure, handed to a forwarder of the same class. */
public class ScalaByName implements Logging {
    private int epoch = 4;

    public static void main(String[] arguments) {
        new ScalaByName().messages(7, "alder", new IOException("reset"));
    }

    void messages(int stage, String host, IOException failure) {
        logInfo(() -> "Scheduler is ready"); // INFO Scheduler is ready
        logInfo(() -> "Submitting stage " + stage + " to " + host); // INFO Submitting stage {stage} to {host}
        logDebug(() -> "Epoch is now " + epoch); // DEBUG Epoch is now {epoch}
        logWarning(() -> "Lost " + host, failure); // WARN Lost {host}
    }

    @Override
    public void logInfo(Function0<String> message) {
        Logging.logInfo$(this, message);
    }
}
