/* What secrets look like, for PCRE2. In a pattern, all that comes before \K stays. */
#pragma once

extern const char lag_usual_secrets[];

/* The end of a key whose value is a secret. */
extern const char lag_secret_key_ending[];
