#include "support/queries.h"

const char *value_of(const char *flags, const char *expression)
{
    write_file("expression", lag_text_of(expression));
    return shell_ok("lagstitch query %s -- \"$(tr '`' '\"' < expression)\" | tr '\"' '`'", flags);
}
