### The letters that clients are sent.

## Parts of many letters

letter-greeting = Dear { $name },
# Stands for $house where the house has set no name.
letter-unnamed-house = The auction house
letter-rehearsal-subject = [Rehearsal] { $subject }
letter-opt-out = Turn off mail that is not an invoice
letter-viewing = Viewing:
letter-sale-link = Go to the sale
letter-lot-link = See lot { $lot }
letter-lot-closes = It closes at { $time } on { $date }.
letter-document-link = See it in your account

## Signing in

letter-sign-in =
    .subject = Sign in to { $house }
    .link = Sign in
    .as-client = Sign in as { $name }
    .as-staff = Sign in as { $name }, of the staff
    .as-applicant = Sign in as applicant { $id }
    .as-newcomer = Sign in as a new client
    .or-type = Or type this code where you asked for it: { $code }
    .only-type = { $label }: type this code where you asked for it: { $code }
    .closing = It works once, for 15 minutes. If you did not ask for it, you need do nothing.
letter-confirm-email =
    .subject = Confirm your address for { $house }
    .opening = Someone has asked { $house } to write to them at this address. If it was you, confirm it.
    .link = Confirm this address
    .closing = The code to type is { $code }. It works once, for 15 minutes.
letter-invitation =
    .subject = An invitation from { $house }
    .to-sale = { $house } invites you to bid in { $sale }. You need no password.
    .to-house = { $house } invites you to bid in its sales. You need no password.
    .closing = The link works once, for 14 days. After that, the same page mails you another.

## A client's account

letter-email-changed =
    .subject = Your email address with { $house } has been changed
    .by-client = The email address of your account with { $house } has been changed by someone who had signed in to it.
    .by-staff = The email address of your account with { $house } has been changed by the house's staff.
    .effect = Whoever holds the new address can sign in to the account, and gets its invoices and statements.
    .closing = If you did not ask for this, tell the house at once.
letter-bank-changed =
    .subject = Your bank details at { $house } have changed
    .set = { $house } will now pay you into the bank account that ends { $ending }.
    .removed = { $house } has removed your bank details.
    .closing = If you did not ask for this, telephone us at once, on a number that you already have.
# .both joins the totals of two currencies.
letter-reminder =
    .subject = A reminder from { $house }
    .opening = Our books show that you have { $total } still to pay.
    .both = { $first } and { $second }
    .invoice = { $number }: { $amount }
    .other = On your account: { $amount }
    .link = See your account
    .closing = If you have paid in the last few days, thank you, and please ignore this letter.

## Bidding

letter-approved =
    .subject = You are approved to bid: { $sale }
    .opening = You are approved to bid in { $sale }.
letter-new-start =
    .subject = The sale has a new start: { $sale }
    .moved = { $sale } now starts on { $date } at { $time }.
    .unknown = { $sale } will not start at the time that was announced. The house will give a new time.
    .closing = The bids that you have left still stand. To take one back, contact the house.
letter-coming-up =
    .subject = Lot { $lot } is about to come up: { $sale }
    .opening = Lot { $lot }, { $title }, which you are watching in { $sale }, is about to come up.
letter-outbid =
    .subject = You have been outbid on lot { $lot }: { $sale }
    .opening = Another bidder has taken the lead on lot { $lot }, { $title }, in { $sale }, at { $price }.
letter-won =
    .subject = You have won lot { $lot }: { $sale }
    .opening = You have won lot { $lot }, { $title }, in { $sale }, at { $price }. Your invoice will follow.

## Buying

# $left is the sentence .some-left or .nothing-left.
letter-invoice =
    .subject = Invoice { $number }: { $sale }
    .opening = Thank you for bidding in { $sale }. Your invoice { $number }, for { $total }, is attached.
    .already-paid = Of that, { $amount } is already paid. { $left }
    .some-left = { $amount } is left to pay.
    .nothing-left = Nothing is left to pay.
    .all-lots = You have won:
    .first-lots = Among the lots that you have won:
    .lot = Lot { $lot }, { $title }
    .collection = Collection:
letter-credit-note =
    .subject = Credit note { $number }: { $sale }
    .on-invoice = Credit note { $number } is attached. It takes { $amount } off your invoice { $invoice }.
    .on-account = Credit note { $number } is attached. It takes { $amount } off your account.

## Selling

letter-goods =
    .subject = Receipt { $number } for your goods at { $house }
    .opening = Thank you for leaving { $count ->
        [one] this item
       *[other] these { $count } items
    } with us. Receipt { $number } is attached. Please tell us if anything in it is wrong.
    .link = Follow your items in your account
letter-fallen-through =
    .subject = The sale of lot { $lot } has fallen through: { $sale }
    .opening = We are sorry to say that the sale of your lot { $lot }, { $title }, in { $sale } has been cancelled. It now counts as unsold.
    .closing = You pay no commission or fee for it. Please tell us whether to offer it again or return it.
letter-receipt =
    .subject = Receipt for your lots: { $sale }
    .opening = We have received these lots from you, for { $sale }.
    .lot = Lot { $lot }, { $title }: reserve { $reserve }
    .lot-without-reserve = Lot { $lot }, { $title }: no reserve
    .closing = Please tell us before the sale if anything is wrong.
letter-results =
    .subject = Your results: { $sale }
    .opening = These are the hammer prices of your lots in { $sale }.
    .sold = Lot { $lot }, { $title }: sold for { $price }
    .unsold = Lot { $lot }, { $title }: unsold
    .withdrawn = Lot { $lot }, { $title }: withdrawn
    .pending = Lot { $lot }, { $title }: pending
    .closing = A statement follows once the buyers have paid.
# Ends a list of lots that is too long for one letter.
letter-more-lots = and { $count } more
letter-statement =
    .subject = Statement { $number }: { $sale }
    .due-to-seller = Your statement { $number }, for { $sale }, is attached. It shows { $amount } due to you.
    .due-from-seller = Your statement { $number }, for { $sale }, is attached. It shows { $amount } due from you.
    .set-off = Of that, { $amount } pays what you owed us.
    .waiting = Some of your lots wait for their buyers to pay. They will be on a later statement.

## Answers from the staff

letter-absentee =
    .subject = Your absentee bids: { $sale }
    .opening = We have entered these bids for you in { $sale }. Each is the most that we will bid, before premium and tax.
    .bid = Lot { $lot }, { $title }: up to { $amount }
    .closing = Please tell us before the sale if any is wrong.
letter-answer =
    .of-a-lot = Your enquiry about lot { $lot }: { $title }
    .of-a-valuation = Your valuation from { $house }
    .link = See the lot
