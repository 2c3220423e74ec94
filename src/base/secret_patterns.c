#include "base/secret_patterns.h"

/* A key ends in one of these, so that "max_tokens" and "token_count" are none. */
#define PASSWORD                                           \
    "(?i:pass(?:word|wd|phrase)(?:[_-]?confirm\\w*|[12])?" \
    "|(?<![a-z])pwd)"
#define KEY                                                                                   \
    "(?:" PASSWORD                                                                            \
    "|(?<=[A-Z\\d])_KEY|(?i:(?<![a-z])(?:pass|sig|auth)|secret|token|credentials?|signature|" \
    "(?:api|access|account|private|secret|signing|encryption|master|licen[cs]e)"              \
    "[ _.-]?key(?:[_-]?id|_base)?|"                                                           \
    "account\\.key\\.[\\w.]+|(?:j|php)sess(?:ion)?id|authorization|cookie))"

#define QUOTE "\\\\?[\"']"

/* Between a key and its value: a list, Python's bytes, or Rust's option. */
#define WRAPPERS "(?:\\[(?!masked) ?|Some\\(|b(?=[\"']))*+"

#define QUOTED                                                \
    "(?:\"\\K(?:[^\"\\\\]|\\\\.)++|'\\K(?:[^'\\\\]|\\\\.)++|" \
    "\\\\\"\\K(?:[^\\\\]|\\\\\\\\.|\\\\(?!\"))++)"

/* Punctuation ends it only where something else seems to follow. */
#define BARE                                                                            \
    "(?!\\[masked|[\"'\\\\])\\K(?:[^\\s\"'\\\\,;&)}\\]]|[\"'](?=\\w)|\\\\(?![\"'nrt])|" \
    "[,;&)}\\]](?![\\s\"',;)}\\]]|$|[\\w.-]+[=:]))++"

#define VALUE "(?:" QUOTED "|" BARE ")"
#define NO_SETTING "(?!(?:\\d{1,3}|null|true|false|None)(?![^\\s,;&)}\\]]))"

/* Ahead lies a run of letters and digits that is no word, unlike those of "payments-db-v2". */
#define RANDOM                      \
    "(?=\\S{0,80}?(?<![A-Za-z\\d])" \
    "(?:(?=[A-Za-z\\d]{8})(?:[A-Za-z]+\\d|\\d+[A-Za-z])|[A-Za-z]{20}))"

/* To the end of the line, or of the quotes around the header. */
#define REST_OF_HEADER "\\K(?:=\\\\?\"[^\"\\r\\n]*\"|[^\\r\\n\"'\\\\])++"
#define SCHEME "(?i:bearer|basic|digest|token|negotiate|ntlm|aws|oauth|apikey|bot|splunk)"

const char lag_secret_key_ending[] = KEY;

const char lag_usual_secrets[] =
    /* A user and password in a URL, or a token in their place. */
    "://\\K(?:[^/\\s:@\"?]*:(?!\\d{1,5}[/?#])[^\\s\"@]*(?:@[^\\s\"@/?,]*(?=@))*"
    "|(?=[^@]*\\d)[\\w-]{16,})(?=@)"
    /* Headers. */
    "|(?i:authorization)\\s*[=:]\\s*\\[?(?:(?=" SCHEME ")|" RANDOM ")" REST_OF_HEADER
    "|(?i:cookie)\\s*[=:]\\s*\\[?(?=[\\w.-]+=)" REST_OF_HEADER
    "|\\b(?:[Bb]earer|Basic) \\K(?=[A-Za-z]*[\\d=.]|\\w{20})[\\w.~+/=-]{8,}"
    /* key=value, "key": value, key: "value", ("key", "value"), (a.key,value) and <key>value. */
    "|" KEY "(?:" QUOTE "\\s*[=:]>?|\\s*(?:=>?|%3[Dd]))\\s*" NO_SETTING WRAPPERS VALUE "|" KEY
    "\\s*:\\s*" WRAPPERS QUOTED "|\\(b?[\"'][\\w.-]*?" KEY "[\"'], ?" WRAPPERS QUOTED
    "|\\([\\w.-]*?" KEY ",(?! )" BARE "|<[\\w:.-]*?" KEY ">\\K[^<\\s][^<]*(?=</)"
    "|--[\\w-]*?" KEY " +(?!-)" VALUE
    /* After a colon or a blank, prose is likelier than a secret. */
    "|" PASSWORD "(?:\\s*:\\s*" NO_SETTING "|(?: is)? (?=[^\\s\\d]*\\d)(?=\\S{6}))" WRAPPERS VALUE
    "|" KEY "(?:\\s*:\\s*|(?: is)? )" RANDOM WRAPPERS VALUE "|" KEY
    ": +(?=\\S*\\d)(?=\\S{6,}$)" NO_SETTING BARE "|[?&]key=" RANDOM BARE
    /* The ways of databases and commands. */
    "|:\\K[^\\s:]+(?=@(?:tcp|unix)\\()|:thin:\\w+/\\K[^@\\s]+(?=@)"
    "|(?:IDENTIFIED (?:WITH \\w+ )?BY|identified by|PASSWORD) " QUOTED
    "|\\bcurl\\b.{0,400}? (?:-u|--user) [\"']?[^\\s:]+:\\K[^\\s\"']+"
    "|\\bmysql\\w*\\b.{0,400}? -p" VALUE
    /* Tokens that are known by their form. */
    "|\\beyJ[\\w-]{8,}\\.[\\w-]+(?:\\.[\\w-]*)?"
    "|\\b(?:A[KS]IA[A-Z\\d]{16}|AIza[\\w-]{35})\\b"
    "|\\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|sk-)[\\w-]{16,}"
    "|hooks\\.slack\\.com/services/\\K[\\w/]+"
    "|PRIVATE KEY-----\\K[\\w\\s+/=\\\\]+";
