import java.util.HashSet;
import java.util.stream.IntStream;

/** A parallel stream over sets of objects, whose hash codes are random. */
public class Pool {
    static int fill(int size) {
        HashSet<Object> objects = new HashSet<>();
        while (objects.size() < size)
            objects.add(new Object());
        return objects.size();
    }

    public static void main(String[] arguments) {
        System.out.println(IntStream.range(0, 100).parallel().map(job -> fill(1000)).sum());
    }
}
