# Part of `record`: runs the cluster, sends it requests, and writes down its replies.

start_cluster() {
    : >up.log
    # The roster outlives this cluster. These ports are below those that the kernel hands out, so it names no test's.
    "$binary" up --listen 127.0.0.1:0 --link-port 28610 --ops-port 28620 --data data --shards 2 --gateways 1 "$@" \
        >>up.log 2>&1 &
    up=$!
    wait_until grep -q '^Gavel is ready' up.log
    GAVEL_URL=$(sed -n 's/^Gavel is ready at //p' up.log)
    export GAVEL_URL
    # A change of owner would extend lots.
    wait_until holds /cluster '[.nodes[] | select(.role == "shard").partitions] == [32, 32]'
}

# Freezes every process before it kills any, so that none can react to another's death.
cut_power() {
    [ -n "$up" ] || return 0
    local family
    family="$(pgrep --parent "$up" || true) $up"
    kill -STOP $family && kill -KILL $family
    wait "$up" 2>/dev/null || true
    up=
}

wait_until() {
    for _ in $(seq 900); do
        "$@" && return
        sleep 0.1
    done
    echo "Gave up waiting for: $*" >&2
    tail up.log >&2
    exit 1
}

# request WHO PATH [CURL FLAGS], where WHO is admin, public, or the name of a token.
request() {
    local who=$1 path=$2 token=
    shift 2
    case $who in
    public) ;;
    admin) token=$GAVEL_ADMIN_TOKEN ;;
    *) token=$(cat "$who.token") ;;
    esac
    curl --silent --show-error --fail-with-body --noproxy '*' ${token:+--oauth2-bearer "$token"} \
        --output reply "$@" "$GAVEL_URL/v1$path" || { echo "$path: $(cat reply)" >&2 && exit 1; }
}

post() { request "$1" "$2" --json "${3:-}"; }
holds() { request admin "$1" && jq --exit-status "$2" reply >/dev/null; }

# draft SALE TERMS LOTS. The functions below act on that sale.
draft() {
    sale=$1
    request admin "/sales/$sale" --request PUT --json "$(jq --null-input "{
        title: \"The $sale sale\", currency: \"GBP\", time_zone: \"Europe/London\", commission_percent: \"15\",
        increments: [{from: 0, step: 1000}], premium: [{from: 0, percent: \"25\"}, {from: 50000, percent: \"20\"}],
        tax: {scheme: \"premium\", percent: \"20\"},
        house: {name: \"Example Rooms\", address: \"1 Sample Street\", tax_id: \"GB 000\", payment_terms: \"7 days\"}
    } + $2")"
    post admin "/sales/$sale/lots" "$(jq --null-input "$3")"
    post admin "/sales/$sale/bidders" '[
        {"id": "ada", "name": "Ada Marsh", "email": "ada@example.com", "address": "2 Sample Street"},
        {"id": "ben", "name": "Ben Şahin", "phone": "01632 960000", "bid_limit": 200000},
        {"id": "cy", "name": "Cy Adler", "approved": false}]'
    for id in ada ben cy; do jq --raw-output ".[] | select(.id == \"$id\").token" reply >"$sale.$id.token"; done
    post admin "/sales/$sale/clerks" '{"name": "Rostrum"}'
    jq --raw-output .token reply >"$sale.clerk.token"
}

open_sale() { post admin "/sales/$sale/open"; }

# bid BIDDER LOT AMOUNT OUTCOME [max], where OUTCOME is the result or the reason that the house's story needs.
bid() {
    local path="/sales/$sale/lots/$2/bids" body
    body=$(jq --null-input --arg max "${5:-}" "{id: \"$1-$3\", amount: $3, max: (\$max != \"\")}")
    post "$sale.$1" "$path" "$body"
    [ "$(jq --raw-output '.reason // .result' reply)" = "$4" ] || { echo "Wanted $4: $(cat reply)" >&2 && exit 1; }
    jq "{sale: \"$sale\", by: \"$sale.$1\", path: \"/v1$path\", bid: $body, ack: .}" reply >>bids.jsonl
}

# act WHO PATH FIELDS
act() {
    actions=$((${actions:-0} + 1))
    post "$1" "/sales/$sale$2/actions" "$(jq --null-input "{id: \"action-$actions\", $3}")"
}

await_documents() {
    wait_until holds "/sales/$sale/documents" \
        ".items | length == $1 and all(.stage == \"stored\" and (.mail.stage // \"sent\") == \"sent\")"
}

# record FORM WHO PATH, where FORM is json, csv or blake3. The reply stays in the file `reply`.
record() {
    request "$2" "$3"
    case $1 in
    json) cat reply ;;
    csv) jq --raw-input --slurp . reply ;;
    blake3) b3sum --no-names reply | jq --raw-input . ;;
    esac | jq "{by: \"$2\", path: \"/v1$3\", $1: .}"
}

record_replies() {
    record json public /sales
    record json admin /sales
    for sale in $(jq --raw-output '.items[].id' reply); do
        for list in "" /bidders /documents; do record json admin "/sales/$sale$list"; done
        for sheet in results invoices bidders sellers; do record csv admin "/sales/$sale/$sheet.csv"; done
        record json admin "/sales/$sale/invoices"
        for number in $(jq --raw-output '.items[].number' reply); do record blake3 admin "/invoices/$number/pdf"; done
        record json admin "/sales/$sale/lots"
        [ "$sale" != draft ] || continue
        local images
        images=$(jq --raw-output '.items[].images[]? | ltrimstr("/v1")' reply)
        for lot in $(jq --raw-output '.items[].lot' reply); do record json admin "/sales/$sale/lots/$lot/bids"; done
        for image in $images; do
            record blake3 public "$image"
            record blake3 public "$image?size=thumbnail"
        done
        record json public "/sales/$sale/lots"
        for id in ada ben cy; do record json "$sale.$id" "/sales/$sale/me"; done
        record json "$sale.ada" "/sales/$sale/invoices"
    done
}
