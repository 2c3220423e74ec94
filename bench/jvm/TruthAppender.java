import java.io.IOException;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.config.builder.api.ConfigurationBuilderFactory;
import org.apache.logging.log4j.core.layout.PatternLayout;

/** Sends everything that log4j 2 logs to a TruthLog. */
final class TruthAppender extends AbstractAppender {
    private final TruthLog log = new TruthLog();
    private final String requestKey;

    private TruthAppender(String pattern, String requestKey) throws IOException {
        super("truth", null, PatternLayout.newBuilder().withPattern(pattern).build(), false,
                Property.EMPTY_ARRAY);
        this.requestKey = requestKey;
    }

    /** The true request is the value of requestKey in the MDC, which the pattern must not print. */
    static void install(Level level, String pattern, String requestKey) throws IOException {
        var settings = ConfigurationBuilderFactory.newConfigurationBuilder();
        settings.setShutdownHook("disable");
        settings.add(settings.newRootLogger(level));
        LoggerContext context = Configurator.initialize(settings.build());

        TruthAppender appender = new TruthAppender(pattern, requestKey);
        appender.start();
        context.getRootLogger().addAppender(appender);
    }

    @Override
    public void append(LogEvent event) {
        String record = getLayout().toSerializable(event).toString();
        log.write(record, event.getContextData().getValue(requestKey));
    }
}
