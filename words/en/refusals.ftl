### Why a request was refused.

refusal-unknown-sale = there is no sale { $sale }, or it is not open yet
refusal-unknown-lot = the sale has no lot { $lot }
refusal-unknown-document = you have no stored document { $number }
refusal-unknown-page = there is no such page
refusal-no-paddle-yet = you have no paddle in this sale yet
refusal-not-registered = you are not registered in this sale
refusal-conditions-changed = the conditions of sale have just changed; read them again
refusal-sale-ended = the sale has ended
refusal-registration-closed = ask the house to register you
refusal-too-many-applicants = too many are waiting for approval; ask the house to register you
refusal-name-is-fixed = ask the house to change your name or email
refusal-too-many-changes = you have made too many changes today; try again tomorrow
refusal-invalid-code = that code is wrong, used or too old; ask for another

## Limits

refusal-too-many-connections = this address has too many connections; try again shortly
refusal-too-many-requests = this address has made too many requests; try again shortly
refusal-too-many-sign-ins = many are signing in from this address; try again in a minute
refusal-too-many-registrations = many are registering; try again in a minute
refusal-too-many-letters = several letters have been asked for at that address; use the latest, or try again later
refusal-too-many-enquiries = too many enquiries are waiting for an answer; try again later, or write to the house
refusal-many-are-enquiring = many are sending enquiries; try again in a minute
