package scala.collection.immutable;

import java.util.List;

public interface Seq<T> {
    List<T> elements();
}
