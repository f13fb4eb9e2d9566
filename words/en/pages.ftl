### The public pages, the bidder's page, the room's display and the client's account.

## A lot, wherever it is shown

lot-number = Lot { $lot }
lot-heading = Lot { $lot }: { $title }
lot-estimate = Estimate { $estimate }
lot-estimate-range = { $low } – { $high }
lot-sold-for = Sold for { $amount }
# $figure is $count, written out.
lot-count = { $count ->
    [one] { $figure } lot
   *[other] { $figure } lots
}
lot-sold = Sold
lot-not-sold = Not sold
lot-withdrawn = Withdrawn
lot-unavailable = Unavailable
price-opening = Opening bid
price-current = Current bid
price-sold = Sold for
price-result = Result
lot-leader = { $paddle ->
    [0] the room
   *[other] paddle { $paddle }
}
countdown-paused-label = The sale is
countdown-paused = Paused
countdown-fair-warning = Fair warning
countdown-going = Going…
countdown-time-left = Time left
countdown-closing = Closing…
countdown-days = { $days }d { $hours }h
countdown-hours = { $hours }h { $minutes }m

## The connection

connection-lost = Connection lost. Prices may be out of date. Reconnecting…
connection-link-expired = Disconnected: your sign-in link has expired. Ask the house for another.
connection-other-sale = Disconnected: your sign-in link is for another sale.
connection-sale-not-open = Disconnected: this sale is not open.
connection-stopped = Disconnected. Reload the page.
connection-unreachable = The saleroom cannot be reached. Check your connection and try again.
sale-awaited = This sale is not open. It will appear here if it opens.
connection-no-answer = There was no answer.
connection-status = The server answered with status { $status }.
bid-needs-sign-in = Sign in to bid.
bid-bad-amount = That amount cannot be bid.
bid-no-connection = The connection to the sale has ended.
bid-cancelled-unsent = Your bid was cancelled before it was sent.
bid-unanswered = The connection ended before your bid was answered, so it may or may not count.
bid-sale-over = The sale is over.
bid-not-a-bidder = Only a bidder can bid.

## A lot's particulars

date-sale-starts = The sale starts
date-of-sale = Sale date:
date-closes = Closes
date-closed = Closed
date-starts = Starts
date-closes-from = Closes from
date-closed-from = Closed from
premium-tier = { $percent }%
premium-tier-above = { $percent }% on the part above { $amount }
premium-then = { $earlier }, then { $later }
premium-charged = Buyer’s premium { $tiers }.
premium-none = No buyer’s premium.
tax-on-premium = { $tax } of { $percent }% is added to the premium.
tax-on-hammer-and-premium = { $tax } of { $percent }% is added to the hammer price and the premium.
tax-in-margin = { $percent }% is added to the premium in place of { $tax }, under the margin scheme.
royalty-applies = Artist’s resale royalty applies
royalty-applies-sentence = { royalty-applies }.
fact-artist = Artist
fact-category = Category
fact-dimensions = Dimensions
fact-quantity = Quantity
fact-condition = Condition
tax-usual-name = Tax

## The bidder's page

bid-page-title = Bid
all-sales = All sales
sale-rehearsal = Rehearsal
all-lots = All lots
bidding-needs-scripts = Bidding needs JavaScript.
bidding-heading = Bidding
follow-rostrum = Return to the lot being sold
photograph-enlarge = Enlarge the photograph
maximum-review = Review
your-invoices = Your invoices
catalogue = Catalogue
my-lots = My lots
catalogue-search = Search the catalogue
catalogue-search-hint = Word or lot number
filter = Filter by category or price
filter-price-note = By the low estimate, or the price once sold.
filter-clear = Clear
sort = Sort
sort-running-order = Lot order
sort-lowest = Lowest price first
sort-highest = Highest price first
sort-title = Title, A to Z
grid-none-of-mine = The lots that you bid on or watch will be here.
grid-join = Lot { $lot } is being sold now. Join the bidding
neighbouring-lots = Neighbouring lots
lot-place = { $number } of { $count }
sale-kind = { $format ->
    [timed] Timed online sale
    [clerked] In the saleroom and online
   *[live] Live online sale
}
close = Close
photograph = Photograph
previous = Previous
next = Next
photograph-zoom = Zoom
cancel = Cancel
register-to-bid = Register to bid
conditions-of-sale = Conditions of sale
conditions-accept = I accept them
profile-account-link = Your bids, invoices and details
profile-link = Your sign-in link
profile-link-note = Keep it to sign in again or on another device. Anyone who has it can bid as you.
sign-out = Sign out
sale-has-no-lots = This sale has no lots yet.
sale-joining = Joining the sale…
sale-lacks-lot = This sale has no lot { $lot }.
news-outbid = You are outbid on lot { $lot }
news-won = You won lot { $lot }
link-lacks-sale = This link names no sale. Open the whole link that you were given, or ask the house for a new one.
link-expired = Your sign-in link is incomplete or has expired. Ask the house for another.
watch-signed-out = Watch without signing in
row-entered = Bid left
row-leading = Leading
row-outbid = Outbid
row-won = Won
row-lost = Not won
searching = Searching…
now-selling = Now selling
filter-in-use = Filtered by category or price
filter-all = All
filter-from = From ({ $currency })
filter-to = To ({ $currency })
amount-unreadable = Type an amount in figures, such as 1200.
video-close = Close the video
video-watch = Watch the video
video-title = Video of { $sale }
photograph-number = Photograph { $number }
photograph-place = { $number } of { $count }
bids-confidential = Bids are confidential until the lot is called
bids-none = No bids yet
sold-to = Sold to { $leader }
# $figure is $count, written out.
bids-so-far = { $count ->
    [one] { $figure } bid · With { $leader }
   *[other] { $figure } bids · With { $leader }
}
reserve-hidden = Has a reserve
reserve-not-met = Reserve not met
reserve-none = No reserve
reserve-met = Reserve met
standing-last-known = { $status ->
    [entered] When last connected your maximum was entered
    [leading] When last connected you were leading
    [outbid] When last connected you were outbid
    [won] When last connected you had won
    [lost] When last connected you had not won
   *[other] { "" }
}
standing-entered-at = Your maximum of { $amount } is entered
standing-entered = Your maximum is entered
standing-leading-with = You are leading, with a maximum of { $amount }
standing-leading = You are leading
standing-void = Your bid no longer stands
standing-outbid = You are outbid
standing-won = You won this lot
standing-lost = Sold to another bidder
standing-unsold = This lot was not sold
standing-upcoming = This lot has not been called yet
open-for-bids = Open for bids
spoken-price = Lot { $lot }. { $label }: { $figure }.
spoken-fair-warning = Fair warning.
spoken-closing = About to close.

## Bidding. $kind is "bid" or "maximum".

maximum-label = Let us bid for you, up to ({ $currency })
watch-stop = Stop watching this lot
watch-start = Watch this lot
bid-cancel = { $kind ->
    [maximum] Cancel your maximum of { $amount } on lot { $lot }
   *[bid] Cancel your bid of { $amount } on lot { $lot }
}
bid-already-sent = Your bid had already been sent, so it stands.
button-waiting = Waiting to send { $amount }…
button-sending = Sending { $amount }…
button-closed = Bidding has closed
button-not-connected = Not connected
button-connecting = Connecting…
button-paused = The sale is paused
button-raise-maximum = Raise your maximum
button-leave-maximum = Leave a maximum
button-leading = You hold the bid
button-bid = Bid { $amount }
maximum-too-low = The least that you can bid is { $amount }.
review-heading = { $kind ->
    [maximum] Bid up to { $amount }
   *[bid] Bid { $amount }
}
review-maximum = Your maximum
review-bid = Your bid
review-premium = Buyer’s premium
review-tax = { $tax } at { $percent }%
review-royalty = Artist’s resale royalty
review-most = The most you would pay
review-total = Total if you win
review-between-steps = { $typed } is between two steps, so it counts as { $amount }.
review-confidential = Only the house sees it until the lot is called.
review-least-needed = We bid only what keeps you ahead.
review-binding = A bid cannot be taken back here.
review-confirm = Confirm { $amount }
review-closed = This lot has closed.
review-passed = The bidding has passed { $amount }.
review-offline = Connection lost. A bid is sent when it returns.
review-again = Review a bid of { $amount }
# The $bid of the messages that follow.
bid-name = { $kind ->
    [maximum] Your maximum of { $amount } on lot { $lot }
   *[bid] Your bid of { $amount } on lot { $lot }
}
bid-cancelled = { $bid } was cancelled before it was sent.
bid-refused = { $bid } was refused: { bid-refusal-reason }.
bid-refusal-reason = { $reason ->
    [too_low] the bidding had already passed it
    [already_leading] you already hold the bid
    [below_own_maximum] you have already left as much or more
    [not_open] the lot has not been called yet
    [paused] the sale is paused
    [closed] the lot had closed
    [over_limit] it is above your limit, which the house can raise
    [over_credit] with your other lots it could pass your credit limit, which the house can raise
    [not_approved] the house has not approved you for this sale
    [own_lot] you are the seller of this lot
   *[other] { $reason }
}
bid-beaten = { $bid } did not beat an earlier maximum.
bid-counted-lower = { $bid } counts as { $amount }, the step below it.

## A bidder's paddle and invoices

button-signing-in = Signing in…
button-get-paddle = Get a paddle
button-ask-house = Ask the house about bidding
button-read-conditions = Read the conditions of sale
button-awaiting-approval = Awaiting approval
register = Register
paddle-number = Paddle { $paddle }
profile = Account
profile-bid-limit = You may bid up to { $amount } on a lot.
profile-credit-limit = The lots that you win, your leading bids and the maximums that you have left may come to { $amount } in all.
profile-no-limit = You may bid.
profile-not-approved = The house has not approved you to bid.
profile-no-paddle = You have no paddle in this sale.
invoice-name = { $kind ->
    [invoice] Invoice { $number }
   *[credit_note] Credit note { $number }
}
invoice-to-pay = To pay
invoice-part-to-pay = { $amount } to pay
invoice-paid = Paid
invoice-credited = Credited
invoice-download = Download the PDF
invoice-lots = { $count ->
    [one] Lot { $lots }
   *[other] Lots { $lots }
}

## Signing in and registering

storage-blocked = This browser blocks cookies and storage, so you are signed in only until you leave or reload this page.
sign-in-new = New to the house? Register
sign-in-explained = We will mail you a link. You need no password.
sign-in-mail = Mail me a link
field-name = Name
field-email = Email
field-optional-telephone = Telephone (optional)
field-optional-address = Address for invoices (optional)
sign-in-known = Registered before? Sign in
sign-in-another-link = Ask for another link
sign-in-once = Your link works once.
sign-in-here = Sign in on this device
sign-in-no-mail = The house has no mail server yet, so no letter may come. If none does, ask the house.
field-code = Code
sign-in-again = No letter? Begin again
sign-in = Sign in
sign-in-sent = We have written to { $email }.
sign-in-maybe-sent = If the house knows { $email }, we have written to it.
sign-in-open-link = { $sent } Open the link in the letter, or type its code.
notice-viewing = Viewing
notice-collection = Collection
notice-privacy = Privacy notice

## The room's display

room-title = Saleroom
room-full-screen = Full screen
page-needs-scripts = This page needs JavaScript.
room-ended = The sale has ended
room-online = Bidding is online
room-soon = The sale will begin shortly
room-sold-to = To { $leader }
room-with = With { $leader }
room-link-lacks-sale = This link names no sale.

## The front page

sales = Sales
search = Search
search-lots = Search lots and results
lots = Lots
search-unsold = Still to be sold
search-past = Past results
search-price-from = Price from
search-price-to = Price to
search-currency = Prices in
search-more = Show more
your-account = Your account
front-unreachable = The saleroom cannot be reached. This page will try again.
search-first = { $count ->
    [one] The first { $count } lot
   *[other] The first { $count } lots
}
search-no-match = No lot matches. Try fewer words or filters.

## Asking the house. $kind is "condition_report" or "valuation".

enquiry-ask = { $kind ->
    [valuation] Ask for a valuation
   *[condition_report] Ask for a condition report
}
enquiry-explained = Tell us what you have, and we will answer by email.
enquiry-message = { $kind ->
    [valuation] What is it? Give its size, any marks, and its history
   *[condition_report] Is there anything that you want us to look at? (optional)
}
enquiry-photographs = Photographs (optional, up to { $most })
enquiry-add-photographs = Add photographs
enquiry-remove-photograph = Remove { $name }
enquiry-too-many = You can send up to { $most } photographs, so { $name } was left out.
enquiry-unreadable = { $name } could not be read as a photograph. Choose a JPEG, PNG or WebP file.
enquiry-send = Send
enquiry-sending = Sending…
enquiry-sent = Thank you. We have your request, and will answer at { $email }.

## What only the server draws

front-contents = The house
front-results = Results
front-sell = Sell with us
front-sell-heading = Have you something to sell?
front-sell-explained = Send us a few photographs and what you know of it, and we will tell you what it might fetch at auction.
front-featured = Featured lots
# $lots is a lot-count.
front-view-lots = View { $lots }
front-earlier-sales = Earlier sales
past-sales = Past sales
sale-bidding-now = Bidding now
sale-paused = Paused
sale-ended = Ended
earlier-lots = Earlier lots
later-lots = Later lots
front-description = Auctions and past results at { $house }.
page-not-found = Not found
page-delayed = One moment

## The client's account

account-overview = Overview
account-payments = Payments
account-payments-note = All that has been billed and paid, the latest first.
account-selling = Selling
account-loading = Loading…
dismiss = Dismiss
account-retrying = This could not be loaded. Trying again…
account-no-such-page = There is no such page in your account.
account-balance = Balance
account-to-pay = Invoices to pay
account-bids-in-play = Your open bids
account-open-sales = Open sales
account-see-all = { $what ->
    [bids] All your bids
    [invoices] All your invoices
    [items] All your items
   *[payments] All your payments
}
account-no-bids = You have not bid yet.
account-no-watched = Choose “Watch this lot” on a lot’s page, and it will be here.
account-no-invoices = You have no invoices.
account-no-paddles = You have had no paddle yet.
account-no-items = The house has nothing of yours for sale.
account-data = Your data
account-data-note = All that the house holds about you, as one file.
account-details-unsaved = You have changes that are not saved.
account-details-discard = Discard the changes
account-items = Your items
item-number = Item { $item }
item-state = { $state ->
    [in_stock] Waiting for a sale
    [in_sale] In a sale
    [sold] Sold
    [unsold] Not sold
    [withdrawn] Withdrawn
    [returned] Returned to you
   *[other] { $state }
}
item-reserve = Reserve { $amount }
item-no-estimate = No estimate yet
item-shares-lot = { $count ->
    [one] With { $count } other item
   *[other] With { $count } other items
}
# $others is how many other items its lot has.
item-net = { $others ->
    [0] { $amount } after charges on this lot
   *[other] { $amount } for the whole lot, after charges on it
}
item-costs-more = The charges are { $amount } more than it fetched
item-payment = { $stage ->
    [awaiting_buyer] You are paid once the buyer has paid
    [due] The house is due to pay you
    [settled] Paid to you, or set against what you owed
   *[paid] The house has paid you
}
item-payment-expected = Expected by { $date }
items-other-charges = Any expenses, and fees for unsold lots, are on your statements.
item-payment-made = On { $date }
heading-item = Item
heading-estimate = Estimate
heading-result = Result
heading-payment = Payment
# What an entry or a statement does. $favours is "you" or "house".
entry-effect = { $favours ->
    [you] { $kind ->
        [payment] You paid { $amount }
       *[other] { $amount } in your favour
    }
   *[house] { $kind ->
        [refund] { $amount } paid to you
       *[other] { $amount } charged to you
    }
}
account-bank = The house pays you into the account that ends { $digits }.
download-document = Download { $number }
account-notices = From the house
no-open-sale = No sale is open.
details-notices = Mail me about approvals, outbids, watched lots and invitations
details-saved-new-email = Saved. Your email changes once you open the link that we have sent to { $email }.
details-saved = Saved.
details-export = Download your data
details = Your details
details-note = Invoices are always mailed.
details-save = Save
entry-kind = { $kind ->
    [invoice] Invoice
    [credit_note] Credit note
    [payment] Payment
    [refund] Paid out
    [reversal] Reversal
    [statement] Seller’s statement
    [transfer] Moved between joined accounts
    [adjustment] Old balance cleared
   *[other] { "" }
}
balance-and = { $earlier } and { $later }
balance-owing = You owe { $sums }.
balance-owed = The house owes you { $sums }.
balance-none = Nothing is owed.
entries-none = Nothing has been billed or paid yet.
entry-reversed = Reversed
heading-what = What
heading-when = When
heading-amount = Amount
heading-number = Number
heading-sale = Sale
field-telephone = Telephone
field-address = Address
field-country = Country
field-tax-number = Tax number
heading-lot = Lot
heading-standing = Standing
heading-price = Price
heading-total = Total
heading-paddle = Paddle
history-closes = Closes { $date }
history-maximum = Maximum { $amount }
history-bids = Bids
history-watched = Watched lots
history-invoices = Invoices
history-statements = Statements
history-statements-note = For lots sold.
history-paddles = Paddles
history-conditions = Accepted conditions { $version }, { $date }
history-credit-note = Credit note
# Of a bidder, a bid, a lot, a sale or an invoice.
history-state = { $code ->
    [applicant] Applicant
    [approved] Approved
    [suspended] Suspended
    [rejected] Rejected
    [retired] Retired
    [entered] Entered
    [leading] Leading
    [outbid] Outbid
    [won] Won
    [lost] Lost
    [upcoming] Upcoming
    [open] Open
    [sold] Sold
    [passed] Passed
    [withdrawn] Withdrawn
    [awaiting_paddle] Awaiting paddle
    [draft] Draft
    [running] Running
    [paused] Paused
    [ended] Ended
    [paid] Paid
    [credited] Credited
   *[other] { "" }
}

## Tables

table-rows = { $noun ->
    [statement] statements
    [bid] bids
    [watched_lot] watched lots
    [invoice] invoices
    [sale] sales
    [item] items
   *[line] lines
}
table-search = Search { table-rows }
table-no-match = No { table-rows } match.
table-range = { $from }–{ $to } of { $total } { table-rows }
