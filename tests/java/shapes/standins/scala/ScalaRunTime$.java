package scala.runtime;

import java.util.List;
import scala.collection.immutable.ArraySeq;

public final class ScalaRunTime$ {
    public static final ScalaRunTime$ MODULE$ = new ScalaRunTime$();

    public <T> ArraySeq<T> wrapRefArray(T[] elements) {
        return new ArraySeq<>(List.of(elements));
    }
}
