# A report of build, test or check, as GitHub's workflow commands. $source is the source list's folder.

def data: gsub("%"; "%25") | gsub("\r"; "%0D") | gsub("\n"; "%0A");
def property: data | gsub(":"; "%3A") | gsub(","; "%2C");

def annotation(severity; title; file; line; message):
    (if line then ",file=\(file | ltrimstr("./") | property),line=\(line)" else "" end) as $place
    | "::\(severity) title=\(title | property)\($place)::\(message | data)";

(select(.labels)
    | annotation(.severity; .name // "does not compile"; .labels[0].file; .labels[0].line; .message)),
(.tests[]?
    | select(.status == "failed")
    | annotation("error"; .name; "\($source)/\(.file)"; .line; .message)),
(.findings[]?
    | (.line // "" | split(":")) as $at
    | annotation(.severity; "\(.kind) on \(.map)"; "\($source)/\($at[0])"; $at[1];
        [.message, .command // empty] | join("\n")))
