package scala;

import scala.collection.immutable.Seq;

public record StringContext(Seq<String> parts) {}
