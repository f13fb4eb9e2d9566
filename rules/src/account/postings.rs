//! The house's side of each kind of entry.

use gavel_proto::{
    Amount, Money, Percent,
    document::{DocumentKind, Draft, Line},
    journal::{EntryDetails, EntryHeader, JournalEntry, LedgerAccount, Posting, TaxBasis, Unbalanced},
    statement::Statement,
    terms::TaxScheme,
};

/// Adds up what falls under one account. Its methods take what the house gains, and credit it.
struct Totals {
    postings: Vec<Posting>,
    is_taking_back: bool,
}

/// An issued document cannot be refused, so one whose lines did not make its total would be posted all the same.
pub(super) fn entry(
    header: EntryHeader,
    details: EntryDetails,
    amount: Amount,
    postings: Vec<Posting>,
) -> JournalEntry {
    JournalEntry::new(header, details, amount, postings).unwrap_or_else(Unbalanced::balance_with_suspense)
}

/// The whole of the other side goes to one account. `amount` is the client's side, so money received is negative.
pub(super) fn entry_against(
    account: LedgerAccount,
    header: EntryHeader,
    details: EntryDetails,
    amount: Amount,
) -> JournalEntry {
    entry(header, details, amount, vec![(account, -amount)])
}

pub fn of_document(draft: &Draft) -> Vec<Posting> {
    let mut totals = Totals { postings: Vec::new(), is_taking_back: draft.kind == DocumentKind::CreditNote };
    for Line { lot, scheme, charges, .. } in &draft.lines {
        let premium = Amount::from(charges.premium) - charges.tax_in_premium;
        let percent = draft.tax_percent;
        totals.credit(LedgerAccount::Hammer, charges.hammer);
        totals.credit(LedgerAccount::Premium, premium);
        totals.credit(LedgerAccount::Royalty(lot.clone()), charges.royalty);
        match scheme {
            _ if draft.tax_exempt => totals.tax(TaxBasis::Exempt, Percent::ZERO, premium + charges.hammer, Money::ZERO),
            TaxScheme::None => {}
            TaxScheme::Premium => totals.tax(TaxBasis::Premium, percent, premium, charges.tax),
            TaxScheme::Standard => totals.tax(TaxBasis::Standard, percent, premium + charges.hammer, charges.tax),
            TaxScheme::Margin => totals.tax(TaxBasis::Margin, percent, premium, charges.tax_in_premium),
        }
    }
    for extra in &draft.extras {
        totals.credit(LedgerAccount::Charges, extra.amount);
        match draft.tax_exempt {
            true => totals.tax(TaxBasis::Exempt, Percent::ZERO, extra.amount, Amount::ZERO),
            false => totals.tax(TaxBasis::Charges, extra.tax_percent, extra.amount, extra.tax),
        }
    }
    totals.postings
}

pub fn of_statement(statement: &Statement) -> Vec<Posting> {
    let mut totals = Totals { postings: Vec::new(), is_taking_back: false };
    for (lots, is_taking_back) in [(&statement.lots, false), (&statement.taken_back, true)] {
        totals.is_taking_back = is_taking_back;
        for lot in lots {
            let commission = Amount::from(lot.commission) - lot.tax_in_commission;
            totals.credit(LedgerAccount::Hammer, -Amount::from(lot.hammer));
            totals.credit(LedgerAccount::Commission, commission);
            totals.credit(LedgerAccount::Fees, lot.fee);
            totals.credit(LedgerAccount::Insurance, lot.insurance);
            let basis = if lot.is_margin { TaxBasis::Margin } else { TaxBasis::SellerCharges };
            if !lot.tax_in_commission.is_zero() {
                totals.tax(basis, lot.tax_percent, commission, lot.tax_in_commission);
            } else if !lot.tax.is_zero() {
                totals.tax(basis, lot.tax_percent, commission + lot.fee + lot.insurance, lot.tax);
            }
        }
    }
    totals.is_taking_back = false;
    for expense in &statement.expenses {
        totals.credit(LedgerAccount::Expenses, expense.amount);
        if expense.tax != Amount::ZERO {
            totals.tax(TaxBasis::SellerCharges, expense.tax_percent, expense.amount, expense.tax);
        }
    }
    totals.postings
}

impl Totals {
    fn credit(&mut self, account: LedgerAccount, amount: impl Into<Amount>) {
        let amount = self.signed(amount);
        if amount != Amount::ZERO {
            match self.postings.iter_mut().find(|(known, _)| *known == account) {
                Some((_, total)) => *total += amount,
                None => self.postings.push((account, amount)),
            }
        }
    }

    fn tax(&mut self, basis: TaxBasis, percent: Percent, net: impl Into<Amount>, tax: impl Into<Amount>) {
        let net = self.signed(net);
        let tax = self.signed(tax);
        for (account, total) in &mut self.postings {
            if let LedgerAccount::Tax { basis: its_basis, percent: its_percent, net: total_net } = account
                && (*its_basis, *its_percent) == (basis, percent)
            {
                *total_net += net;
                *total += tax;
                return;
            }
        }
        self.postings.push((LedgerAccount::Tax { basis, percent, net }, tax));
    }

    fn signed(&self, gain: impl Into<Amount>) -> Amount {
        if self.is_taking_back { gain.into() } else { -gain.into() }
    }
}
