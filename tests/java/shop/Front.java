package shop;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes requests, checks orders on one thread, and hands all to the back nodes from a pool. */
final class Front {
    private static final Logger LOG = LoggerFactory.getLogger(Front.class);
    private static final long FIRST_TICKET = 700_000;
    private static final long CHECK_MILLIS = 1;

    private final BlockingQueue<Order> unchecked = new LinkedBlockingQueue<>();
    private final ExecutorService senders = Executors.newCachedThreadPool();
    private final AtomicLong tickets = new AtomicLong(FIRST_TICKET);
    private final Semaphore answered = new Semaphore(0);
    private final int[] ports;

    Front(int[] ports) {
        this.ports = ports;
    }

    void start() {
        new Thread(this::checkOrders, "checker").start();
        LOG.info("Open for business with {} warehouses", ports.length);
    }

    void awaitAnswers(int count) throws InterruptedException {
        answered.acquire(count);
    }

    void place(Order order) {
        Truth.serve(order.id);
        LOG.info("Received {}", order);
        LOG.debug("Queued for checking");
        unchecked.add(order);
    }

    void ask(Query query) {
        Truth.serve(query.number);
        LOG.info("Received stock query {}", query.number);
        senders.execute(() -> lookUp(query));
    }

    private void checkOrders() {
        try {
            while (true) {
                check(unchecked.take());
            }
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }

    /** Only the last line of this stage names the order. */
    private void check(Order order) {
        Truth.serve(order.id);
        LOG.debug("Checking the basket");
        Work.take(CHECK_MILLIS);
        LOG.debug("Step finished");
        LOG.debug("Accepted order {}", order.id);
        senders.execute(() -> forward(order));
    }

    /** "Step finished" is also printed by the checker. */
    private void forward(Order order) {
        Truth.serve(order.id);
        order.ticket = tickets.incrementAndGet();
        LOG.debug("Order {} has ticket {}", order.id, order.ticket);

        try (Socket socket = connect(order.id)) {
            new ObjectOutputStream(socket.getOutputStream()).writeObject(order);
            new ObjectInputStream(socket.getInputStream()).readInt();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }

        LOG.debug("Step finished");
        LOG.info("Ticket {} was served", order.ticket);
        answered.release();
    }

    private void lookUp(Query query) {
        Truth.serve(query.number);
        LOG.debug("Asking a warehouse");

        try (Socket socket = connect(query.number)) {
            new ObjectOutputStream(socket.getOutputStream()).writeObject(query);
            int stock = new ObjectInputStream(socket.getInputStream()).readInt();
            LOG.info("Answered query {} with {} in stock", query.number, stock);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }

        answered.release();
    }

    private Socket connect(long key) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), ports[(int) key % ports.length]);
        socket.setTcpNoDelay(true);
        return socket;
    }
}
