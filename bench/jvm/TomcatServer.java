import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.juli.OneLineFormatter;
import org.apache.tomcat.util.modeler.Registry;
import org.apache.tomcat.util.net.SocketProcessorBase;
import org.apache.tomcat.util.threads.TaskThreadFactory;

/** Tomcat with a static page and a servlet that keeps sessions. Arguments: port and level. */
public final class TomcatServer {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int THREADS = 10;

    // java.util.logging forgets the level of a logger that nothing refers to.
    private static Logger apache;

    public static void main(String[] arguments) throws Exception {
        int port = Integer.parseInt(arguments[0]);
        apache = TruthHandler.install("org.apache", Level.parse(arguments[1]),
                new OneLineFormatter());

        // At FINER, reading the descriptors of JMX would be three quarters of the log.
        Registry.disableRegistry();

        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setConnector(connector(port));
        addApplication(tomcat);

        tomcat.start();
        tomcat.getServer().await();
    }

    private static Connector connector(int port) throws NoSuchFieldException {
        Connector connector = new Connector();
        connector.setPort(port);
        connector.setProperty("address", LOOPBACK);
        connector.getProtocolHandler().setExecutor(new Workers(port));
        return connector;
    }

    @SuppressWarnings("deprecation")
    private static void addApplication(Tomcat tomcat) throws IOException {
        Path pages = Files.createDirectory(Path.of("pages").toAbsolutePath());
        Files.writeString(pages.resolve("index.html"), "<p>Welcome</p>\n");

        Context context = tomcat.addContext("/shop", pages.toString());
        Tomcat.addServlet(context, "default", "org.apache.catalina.servlets.DefaultServlet");
        context.addServletMappingDecoded("/", "default");
        Tomcat.addServlet(context, "cart", new CartServlet());
        context.addServletMappingDecoded("/cart/*", "cart");
    }

    private static final class CartServlet extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response)
                throws IOException {
            request.getSession().setAttribute("item", request.getPathInfo());
            response.getWriter().println("Added " + request.getParameter("count"));
        }
    }

    /** A connection carries one request, so the socket that a worker serves is the truth. */
    private static final class Workers implements Executor {
        private final Field socket = SocketProcessorBase.class.getDeclaredField("socketWrapper");
        private final Map<Object, Integer> numbers = new IdentityHashMap<>();
        private final Executor pool;

        Workers(int port) throws NoSuchFieldException {
            socket.setAccessible(true);
            String prefix = "http-nio-" + LOOPBACK + "-" + port + "-exec-";
            pool = Executors.newFixedThreadPool(THREADS,
                    new TaskThreadFactory(prefix, true, Thread.NORM_PRIORITY));
        }

        @Override
        public void execute(Runnable processor) {
            String request = requestOf(processor);
            pool.execute(() -> {
                TruthHandler.REQUEST.set(request);
                processor.run();
                TruthHandler.REQUEST.remove();
            });
        }

        private synchronized String requestOf(Runnable processor) {
            try {
                Object connection = socket.get(processor);
                numbers.putIfAbsent(connection, numbers.size());
                return "connection-" + numbers.get(connection);
            } catch (IllegalAccessException failure) {
                throw new IllegalStateException(failure);
            }
        }
    }
}
