package scala.collection.immutable;

import java.util.List;

@SuppressWarnings("rawtypes")
public final class Nil$ implements Seq {
    public static final Nil$ MODULE$ = new Nil$();

    @Override
    public List elements() {
        return List.of();
    }
}
