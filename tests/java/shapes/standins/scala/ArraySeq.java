package scala.collection.immutable;

import java.util.List;

public record ArraySeq<T>(List<T> elements) implements Seq<T> {}
