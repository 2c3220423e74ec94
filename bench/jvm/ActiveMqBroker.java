import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerPluginSupport;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ConsumerBrokerExchange;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.logging.log4j.CloseableThreadContext;
import org.apache.logging.log4j.Level;

/** A broker that keeps its messages in KahaDB. The argument is the address to listen on. */
public final class ActiveMqBroker {
    // As in the log4j2.properties of Debian's activemq package.
    private static final String LAYOUT = "%d | %-5p | %m | %c | %t%n%throwable{full}";
    private static final String REQUEST_KEY = "recording.request";

    public static void main(String[] arguments) throws Exception {
        TruthAppender.install(Level.TRACE, LAYOUT, REQUEST_KEY);

        BrokerService broker = new BrokerService();
        broker.setUseJmx(false);
        broker.setPlugins(new BrokerPlugin[] {new MessageMarker()});
        broker.addConnector(arguments[0]);

        broker.start();
        broker.waitUntilStopped();
    }

    /**
     * A request is a message. It is known while a thread receives or acknowledges one. Now and then
     * such a thread also finishes another producer's message, and that record's truth is wrong.
     */
    private static final class MessageMarker extends BrokerPluginSupport {
        @Override
        public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
            String id = message.getMessageId().toString();
            try (var marked = CloseableThreadContext.put(REQUEST_KEY, id)) {
                super.send(exchange, message);
            }
        }

        @Override
        public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
            String id = ack.getMessageCount() == 1 ? ack.getLastMessageId().toString() : "";
            try (var marked = CloseableThreadContext.put(REQUEST_KEY, id)) {
                super.acknowledge(exchange, ack);
            }
        }
    }
}
