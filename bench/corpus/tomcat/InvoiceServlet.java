import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.logging.Logger;

/** GET renders an invoice and POST reloads the templates. Sleeps stand in for the work. */
@WebServlet(urlPatterns = {"/invoices/*", "/templates/reload"}, loadOnStartup = 1)
public class InvoiceServlet extends HttpServlet {
    private static final Logger LOG = Logger.getLogger(InvoiceServlet.class.getName());
    private static final double USUAL_MILLIS = 400;
    private static final double JITTER = 0.3;
    private static final String SLOW_INVOICE = System.getProperty("slow.invoice");
    private static final long SLOW_MILLIS = Long.getLong("slow.millis", 0);
    private static final long RELOAD_MILLIS = Long.getLong("reload.millis", 100);

    private final ReadWriteLock templates = new ReentrantReadWriteLock();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        String invoice = request.getPathInfo().substring(1);
        work(templates.readLock(), renderingMillis(invoice));

        response.setContentType("text/plain");
        response.getWriter().println("Invoice " + invoice);
        LOG.info("Rendered invoice " + invoice);
    }

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response)
            throws ServletException {
        work(templates.writeLock(), RELOAD_MILLIS);
        LOG.info("Reloaded templates");
    }

    private static void work(Lock lock, long millis) throws ServletException {
        lock.lock();
        try {
            Thread.sleep(millis);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
            throw new ServletException(interruption);
        } finally {
            lock.unlock();
        }
    }

    private static long renderingMillis(String invoice) {
        if (invoice.equals(SLOW_INVOICE)) {
            return SLOW_MILLIS;
        }

        double factor = Math.exp(JITTER * ThreadLocalRandom.current().nextGaussian());
        return Math.round(USUAL_MILLIS * factor);
    }
}
