import java.security.MessageDigest;
import java.util.*;
import java.util.concurrent.*;

/** Gets compiled, recompiled and collected, and has the JVM turn faults into exceptions. */
public class Busy {
    interface Shape { double area(); }

    static int length(int[] numbers) {
        try {
            return numbers.length;
        } catch (NullPointerException absent) {
            return -1;
        }
    }

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    static long work(int seed) {
        Shape[] shapes = {() -> seed, () -> Math.sqrt(seed), () -> Math.fma(seed, 0.1, 3)};
        Map<String, Integer> counts = new TreeMap<>();
        double sum = 0;
        for (int i = 0; i < 60000; i++) {
            sum += shapes[i < 40000 ? 0 : i % 3].area() + length(i % 9973 == 0 ? null : new int[i % 50]);
            counts.merge("key" + i * seed % 211, 1, Integer::sum);
        }
        return (long) sum + counts.hashCode();
    }

    public static void main(String[] arguments) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (Future<Long> result : pool.invokeAll(List.<Callable<Long>>of(() -> work(3), () -> work(7))))
            System.out.println(result.get());
        pool.shutdown();
        try {
            overflow(0);
        } catch (StackOverflowError expected) {
            System.gc();
            System.out.println(Arrays.toString(MessageDigest.getInstance("SHA-256").digest(new byte[1 << 20])));
        }
    }
}
