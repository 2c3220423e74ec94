package shop;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A warehouse, which starts a thread for each request. The argument is a step's milliseconds. */
final class Back {
    private static final Logger LOG = LoggerFactory.getLogger(Back.class);
    private static final int ANY_PORT = 0;
    private static final int BACKLOG = 1024;
    private static final int FIRST_STOCK = 90_000;

    private final AtomicInteger stock = new AtomicInteger(FIRST_STOCK);
    private final long stepMillis;

    private Back(long stepMillis) {
        this.stepMillis = stepMillis;
    }

    public static void main(String[] arguments) throws Exception {
        Node.prepare();
        Back back = new Back(Long.parseLong(arguments[0]));

        try (var listener = new ServerSocket(ANY_PORT, BACKLOG, InetAddress.getLoopbackAddress())) {
            LOG.info("Listening on port {}", listener.getLocalPort());
            System.out.println(listener.getLocalPort());
            while (true) {
                back.receive(listener.accept());
            }
        }
    }

    private void receive(Socket socket) throws IOException, ClassNotFoundException {
        Object request = new ObjectInputStream(socket.getInputStream()).readObject();
        if (request instanceof Order order) {
            new Packer(order, socket).start();
        } else if (request instanceof Query query) {
            new Thread(() -> count(query, socket)).start();
        }
    }

    private void count(Query query, Socket socket) {
        Truth.serve(query.number);
        LOG.debug("Counting stock for query {}", query.number);
        Work.take(stepMillis);
        LOG.debug("Count is complete");
        reply(socket);
    }

    private void reply(Socket socket) {
        try (socket; var output = new ObjectOutputStream(socket.getOutputStream())) {
            output.writeInt(stock.get());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private final class Packer extends Thread {
        private final Order order;
        private final Socket socket;

        Packer(Order order, Socket socket) {
            this.order = order;
            this.socket = socket;
        }

        /** Only their order tells the two "Ledger updated" apart. */
        @Override
        public void run() {
            Truth.serve(order.id);
            LOG.debug("Packing ticket 0x{}", Long.toHexString(order.ticket));
            LOG.debug("Ledger updated");

            for (int picked = 0; picked < order.quantity; picked++) {
                Work.take(stepMillis);
                stock.decrementAndGet();
                LOG.debug("Picked an item");
            }

            Work.take(stepMillis);
            LOG.debug("Ledger updated");
            LOG.info("Shipped ticket 0x{}", Long.toHexString(order.ticket));
            reply(socket);
        }
    }
}
