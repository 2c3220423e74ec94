import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.jms.Connection;
import javax.jms.JMSException;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Two producers and two consumers on each of two queues. The argument is the broker's address. */
public final class ActiveMqClients {
    private static final List<String> QUEUES = List.of("orders", "invoices");
    private static final int PAIRS_PER_QUEUE = 2;
    private static final int MESSAGES_EACH = 100;
    private static final long WAIT_MILLIS = 30_000;

    private interface Client {
        void run(Session session) throws JMSException;
    }

    public static void main(String[] arguments) throws Exception {
        var broker = new ActiveMQConnectionFactory(arguments[0]);
        List<Callable<Void>> clients = new ArrayList<>();
        for (String queue : QUEUES) {
            for (int pair = 0; pair < PAIRS_PER_QUEUE; pair++) {
                clients.add(() -> connect(broker, session -> consume(session, queue)));
                clients.add(() -> connect(broker, session -> produce(session, queue)));
            }
        }

        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Void>> outcomes = threads.invokeAll(clients);
        threads.shutdown();
        for (Future<Void> outcome : outcomes) {
            outcome.get();
        }
    }

    private static Void connect(ActiveMQConnectionFactory broker, Client client)
            throws JMSException {
        Connection connection = broker.createConnection();
        try {
            connection.start();
            client.run(connection.createSession(false, Session.AUTO_ACKNOWLEDGE));
        } finally {
            connection.close();
        }
        return null;
    }

    private static void produce(Session session, String queue) throws JMSException {
        MessageProducer producer = session.createProducer(session.createQueue(queue));
        for (int number = 0; number < MESSAGES_EACH; number++) {
            producer.send(session.createTextMessage("item " + number));
        }
    }

    private static void consume(Session session, String queue) throws JMSException {
        MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
        for (int number = 0; number < MESSAGES_EACH; number++) {
            if (consumer.receive(WAIT_MILLIS) == null) {
                throw new JMSException("no message came from " + queue);
            }
        }
    }
}
