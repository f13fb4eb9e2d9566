### Invoices, credit notes, statements, receipts and release notes.

## On any document

document-date = Date
document-sale = Sale
document-seller = Seller
document-lot = Lot
document-description = Description
document-hammer = Hammer
document-commission = Commission
document-invoice = Invoice
document-paid = Paid
document-percent = { $percent }%
document-tax-id = { $tax } ID { $id }

## An invoice or a credit note

document-invoice-title = Invoice { $number }
document-credit-note-title = Credit note { $number }
document-invoice-rehearsal = REHEARSAL: not a real document. Nothing is owed.
document-invoice-page = Page { $page } of { $pages }
document-sold-to = Sold to
document-credited-to = Credited to
document-paddle = Paddle
document-currency = Currency
document-credits = Credits invoice
document-premium = Premium
document-charge = Charge
document-royalty = Royalty
document-other = Other
document-total = Total
document-hammer-sum = Hammer price
document-premium-sum = Buyer’s premium
document-royalty-sum = Artist’s resale royalty
document-charges-sum = Other charges
document-tax-sum = { $tax } at { $percent }%
document-already-paid = Already paid
document-total-due = Total due
document-total-credited = Total credited
document-payment-terms = Payment terms
document-premium-legend = { $tax } is charged on the buyer’s premium only.
document-standard-legend = { $tax } is charged on the hammer price and the buyer’s premium.
document-margin-legend = Margin scheme: works of art, collectors’ items, antiques and second-hand goods. { $tax } on these lots is not shown separately and cannot be reclaimed.
document-exemption = No { $tax } is charged, because the house has recorded this buyer as exempt.

## On a statement, a receipt or a release note

document-paper-rehearsal = REHEARSAL: nothing is due.
document-paper-page = { $page } of { $pages }
document-signature = Signature
document-name = Name

## A seller's statement

document-statement-title = Seller’s statement { $number }
document-result = Result
document-rate = Rate
document-charges = Charges
document-due = Due
document-result-sold = Sold
document-result-unsold = Unsold
document-result-withdrawn = Withdrawn
document-result-pending = Pending
document-taken-back = Corrected since an earlier statement, and taken back
document-waiting = Waiting for the buyer to pay
document-hammer-prices = Hammer prices
document-lot-fees = Lot fees
document-insurance = Insurance
document-expenses = Expenses
document-expense-cancelled = Cancelled
document-scale = Scale
document-tax-on-charges = { $tax } on these charges
document-tax-on-charges-at = { $tax } on these charges, at { $percent }%
document-due-from-you = Sum due from you
document-due-to-you = Sum due to you
document-set-off = Set against what you owe us
document-to-be-paid = To be paid to you

## The receipt for a seller's lots

document-consignment-title = Receipt for lots
document-estimate = Estimate
document-reserve = Reserve
document-no-reserve = None
document-reserve-with-discretion = { $amount } ({ $percent }% discretion)
document-scale-numbered = Scale { $number }
document-scale-note = { $name }: { $parts }.
document-scale-tier = { $percent }% of any part above { $from }
document-scale-whole-tier = { $percent }% of the whole price from { $from }
document-scale-minimum = at least { $amount } for a lot that is sold
document-consignment-fee = Each lot that is offered bears a fee of { $amount }.
document-consignment-sold-fee = Each lot that is sold bears a fee of { $amount }.
document-consignment-unsold-fee = Each lot that is offered and not sold bears a fee of { $amount }.
document-consignment-insurance = Insurance is { $percent }% of the hammer price.
document-consignment-tax = { $tax } at { $percent }% is added to the house’s charges.
document-consignment-signature = I consign these lots for sale on these terms.

## The receipt for a seller's goods, their return, and the porters' list

document-goods-title = Receipt for goods { $number }
document-item = Item
document-as-the-sale = The sale’s
document-goods-payment = Sellers are paid { $days } days after the sale, once the buyer has paid.
document-goods-signature = I leave these goods for sale on these terms.
document-return-title = Return note
document-return-signature = I have received these goods back.
document-picking-title = Porters’ list
document-no-location = No location
document-picked = Picked
document-label-lot = Lot { $lot }

## The receipt for a payment, and the note of a refund

document-receipt-title = Receipt
document-received = Received
document-remittance-title = Remittance advice
document-paid-to-you = Paid to you
document-entry = Entry
document-method = Method
document-reference = Reference
document-left-to-pay = Left to pay
document-on-account = On account
document-balance-owing = On { $date }, you owe { $amount }.
document-balance-held = On { $date }, the house holds { $amount } of yours.
document-balance-none = On { $date }, nothing is owed.

## A release note

document-release-title = Release note
document-payment = Payment
document-unpaid = UNPAID
document-unpaid-note = Lots marked { document-unpaid } have not been paid for in full.
document-release-signature = I have received these lots.
