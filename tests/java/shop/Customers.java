package shop;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The front node's process. Arguments: the number of requests, the fault and the back ports. */
final class Customers {
    private static final List<String> ITEMS = List.of("lamp", "chair", "kettle", "rug");
    private static final long RUN_NANOS = TimeUnit.MILLISECONDS.toNanos(1200);
    private static final int WARM_UP_REQUESTS = 20;
    private static final int QUERY_EVERY = 5;
    private static final int LARGE_ORDER_EVERY = 25;
    private static final int LARGE_QUANTITY = 40;
    private static final int USUAL_QUANTITY = 2;

    private final Random random = new Random(1);
    private final Front front;
    private final Fault fault;
    private long nextId = Truth.FIRST_RECORDED - WARM_UP_REQUESTS;
    private int unanswered;

    private Customers(Front front, Fault fault) {
        this.front = front;
        this.fault = fault;
    }

    public static void main(String[] arguments) throws Exception {
        Node.prepare();
        Front front = new Front(Arrays.stream(arguments).skip(2).mapToInt(Integer::parseInt).toArray());
        Customers customers = new Customers(front, Fault.valueOf(arguments[1]));

        front.start();
        customers.warmUp();
        customers.sendSteadily(Integer.parseInt(arguments[0]));
        System.exit(0);
    }

    /** Class loading would make the first recorded requests slow in every run. */
    private void warmUp() throws InterruptedException {
        while (nextId < Truth.FIRST_RECORDED) {
            sendOne();
        }
        awaitAnswers();
    }

    private void sendSteadily(int requests) throws InterruptedException {
        long started = System.nanoTime();
        for (int sent = 0; sent < requests; sent++) {
            LockSupport.parkNanos(started + RUN_NANOS * sent / requests - System.nanoTime());
            if (sent == requests / 2) {
                reachHalfway(requests);
            }
            sendOne();
        }
        awaitAnswers();
    }

    private void reachHalfway(int requests) {
        System.out.println("halfway");
        if (fault == Fault.BURST) {
            for (int extra = 0; extra < requests / 2; extra++) {
                sendOrder();
            }
        }
    }

    private void sendOne() {
        if (nextId % QUERY_EVERY == 0) {
            unanswered++;
            front.ask(new Query(nextId++));
        } else {
            sendOrder();
        }
    }

    private void sendOrder() {
        boolean large = fault == Fault.REPEAT && nextId % LARGE_ORDER_EVERY == 1;
        int quantity = large ? LARGE_QUANTITY : 1 + random.nextInt(USUAL_QUANTITY);

        unanswered++;
        front.place(new Order(nextId++, ITEMS.get(random.nextInt(ITEMS.size())), quantity));
    }

    private void awaitAnswers() throws InterruptedException {
        front.awaitAnswers(unanswered);
        unanswered = 0;
    }
}
