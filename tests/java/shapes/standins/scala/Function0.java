package scala;

import java.io.Serializable;

/** Serializable, so that javac links its lambdas through altMetafactory as scalac does. */
public interface Function0<R> extends Serializable {
    R apply();
}
