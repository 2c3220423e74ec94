package org.apache.tomcat.util.res;

import java.text.MessageFormat;
import java.util.ResourceBundle;

public class StringManager {
    private final ResourceBundle bundle;

    private StringManager(String packageName) {
        bundle = ResourceBundle.getBundle(packageName + ".LocalStrings");
    }

    public static StringManager getManager(Class<?> owner) {
        return new StringManager(owner.getPackageName());
    }

    public String getString(String key) {
        return bundle.getString(key);
    }

    public String getString(String key, Object... values) {
        return MessageFormat.format(getString(key), values);
    }
}
