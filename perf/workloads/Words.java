import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;

/** Sorts and counts words, for long enough that the JVM compiles the loops. */
public class Words {
    public static void main(String[] arguments) {
        int distinct = 0;
        for (int round = 0; round < 10; round++) {
            var words = new ArrayList<String>();
            for (long index = 0; index < 60000; index++)
                words.add(Long.toString(index * round * 7919 % 65521, 36));
            Collections.sort(words);
            var counts = new HashMap<String, Integer>();
            for (String word : words)
                counts.merge(word, 1, Integer::sum);
            distinct += counts.size();
        }
        System.out.println(distinct);
    }
}
