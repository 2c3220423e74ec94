import java.util.List;
import java.util.stream.IntStream;
import org.apache.logging.log4j.Level;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** A small RDD job and a small SQL job. Argument: the layout. Settings are system properties. */
public final class SparkDriver {
    // A request is a task. Spark itself keeps its name in the MDC of the thread that runs it.
    private static final String REQUEST_KEY = "task_name";
    private static final int ROWS = 20_000;
    private static final int KEYS = 50;
    private static final int PARTITIONS = 24;

    public static void main(String[] arguments) throws Exception {
        TruthAppender.install(Level.INFO, arguments[0], REQUEST_KEY);

        SparkSession spark = SparkSession.builder().appName("sales").getOrCreate();
        runRdd(new JavaSparkContext(spark.sparkContext()));
        runSql(spark);
        spark.stop();
    }

    private static void runRdd(JavaSparkContext context) {
        List<Integer> numbers = IntStream.range(0, ROWS).boxed().toList();
        JavaPairRDD<Integer, Integer> pairs = context.parallelize(numbers, PARTITIONS)
                .mapToPair(number -> new Tuple2<>(number % KEYS, number))
                .cache();

        pairs.reduceByKey(Integer::sum).join(pairs).count();
    }

    private static void runSql(SparkSession spark) {
        spark.range(0, ROWS, 1, PARTITIONS)
                .selectExpr("id % " + KEYS + " AS shop", "id AS amount")
                .write()
                .parquet("sales");
        spark.read().parquet("sales").createOrReplaceTempView("sales");

        spark.sql("SELECT shop, sum(amount) AS total FROM sales GROUP BY shop ORDER BY total")
                .collectAsList();
    }
}
