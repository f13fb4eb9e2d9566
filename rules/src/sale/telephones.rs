//! Who is to be rung for which lot. The number is the bidder's own, so no log holds one.

use gavel_proto::{Code, LotNumber, Money, Paddle, Refusal, terms::Format};

use super::{Sale, SaleFact, SaleHandler};

const MOST_BOOKINGS: usize = 20_000;

impl SaleHandler<'_> {
    pub(super) fn book_telephone(
        &mut self,
        lot: &LotNumber,
        paddle: Paddle,
        is_booked: bool,
        cover: Option<Money>,
    ) -> Result<(), Refusal> {
        self.require_lot(lot)?;
        if self.sale.telephones.get(&(lot.clone(), paddle)) == is_booked.then_some(&cover) {
            return Ok(());
        }
        let (code, message) = match &*self.sale {
            sale if is_booked && sale.register.holder(paddle).is_none() => {
                (Code::UnknownPaddle, format!("nobody has paddle {paddle}; register the bidder first"))
            }
            sale if is_booked && sale.terms.format == Format::Timed => {
                (Code::WrongFormat, "a timed sale has no telephones; enter an absentee bid".into())
            }
            sale if is_booked && sale.has_closed(lot) => (Code::Closed, format!("lot {lot} has closed")),
            sale if is_booked && sale.telephones.len() >= MOST_BOOKINGS => {
                (Code::TooManyBookings, format!("a sale holds {MOST_BOOKINGS} telephone bookings"))
            }
            _ => {
                self.record(SaleFact::Telephone { lot: lot.clone(), paddle, is_booked, cover });
                return Ok(());
            }
        };
        Err(Refusal::conflict(code, message))
    }
}

impl Sale {
    /// Each with its cover bid.
    pub fn telephones_for(&self, lot: &LotNumber) -> impl Iterator<Item = (Paddle, Option<Money>)> {
        self.telephones
            .range((lot.clone(), Paddle(0))..=(lot.clone(), Paddle(u32::MAX)))
            .map(|((_, paddle), cover)| (*paddle, *cover))
    }
}
