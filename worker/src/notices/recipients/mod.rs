//! The first step: who reads a notice, as things stand at the moment of sending.

mod accounts;
mod sellers;
mod timeliness;

use gavel_proto::{
    BidderId, ClientId, LotKey, SaleId, job,
    notice::{Notice, Recipient, Topic},
};
use gavel_rules::{
    client::{Client, Lookup},
    house::House,
};
use gavel_store::{LogName, Store, StoreError};

pub use self::{
    accounts::{Account, Holder},
    sellers::queue_for_each_seller,
    timeliness::lot_of,
};

/// As many as a file's name has room for.
const CLIENTS_IN_A_NAME: usize = 12;

#[derive(Default)]
pub struct Reader {
    /// Empty where a stranger may have typed it, and could write to anyone through it.
    pub name: String,
    /// Or several, with commas between.
    pub email: String,
    /// Those whose erasure deletes any copy that is kept.
    pub client_ids: Vec<ClientId>,
    /// If the notice is to a client: the one that they are now.
    pub client: Option<Client>,
    /// If it is to the accounts at an address: those that this inbox may open.
    pub accounts: Vec<Account>,
}

impl Reader {
    fn of_client(client: Client, email: String) -> Self {
        Self {
            name: client.details.name.clone(),
            email,
            client_ids: vec![client.id.clone()],
            client: Some(client),
            accounts: Vec::new(),
        }
    }
}

/// Nobody, if the notice is out of date or unwanted, or its recipient has been erased or has no address.
pub async fn readers(store: &Store, house: &House, notice: &Notice) -> Result<Vec<Reader>, StoreError> {
    let topic = &notice.topic;
    if !timeliness::is_timely(store, topic).await? {
        return Ok(Vec::new());
    }
    let reader = match &notice.recipient {
        Recipient::AccountsAt { email, newcomer } => {
            return accounts::readers(store, house, email, newcomer.as_ref()).await;
        }
        Recipient::Client(id) => client_at_their_address(store, id, topic).await?,
        Recipient::FormerAddress { client, email } => {
            let client = current(store, client).await?;
            wants(&client, topic).then(|| Reader::of_client(client, email.clone()))
        }
        Recipient::UnconfirmedAddress { client, email } => {
            // A merge is not followed, since that would let this address into the other's account.
            let client = store.client(client).await?.state;
            client.is_current().then(|| Reader { name: String::new(), ..Reader::of_client(client, email.clone()) })
        }
        Recipient::Bidder { sale, id } => bidder(store, sale, id, topic).await?,
        Recipient::Address { name, email } => {
            let client_ids = match topic {
                // A letter of format 1 names only an address.
                Topic::OfSale { .. } => {
                    store.look_up(&Lookup::email(email)).await?.into_iter().take(CLIENTS_IN_A_NAME).collect()
                }
                _ => Vec::new(),
            };
            Some(Reader { name: name.clone(), email: email.clone(), client_ids, ..Reader::default() })
        }
        Recipient::Seller(code) => match store.look_up(&Lookup::SellerCode(code.clone())).await?.first() {
            Some(id) => client_at_their_address(store, id, topic).await?,
            None => None,
        },
        // Each has a notice of their own.
        Recipient::Sellers(_) => None,
    };
    Ok(reader.into_iter().collect())
}

async fn client_at_their_address(store: &Store, id: &ClientId, topic: &Topic) -> Result<Option<Reader>, StoreError> {
    let client = current(store, id).await?;
    let email = client.details.email.clone().filter(|_| wants(&client, topic));
    Ok(email.map(|email| Reader::of_client(client, email)))
}

/// At the address that the sale has for them.
async fn bidder(store: &Store, sale: &SaleId, id: &BidderId, topic: &Topic) -> Result<Option<Reader>, StoreError> {
    let ids = std::slice::from_ref(id);
    let client = store.clients_of(sale, ids).await?.remove(0);
    if topic.is_optional()
        && let Some(client) = &client
        && !current(store, client).await?.wants_notices
    {
        return Ok(None);
    }
    let Some(details) = store.details(&LogName::Sale(sale.clone()), ids).await?.remove(0) else { return Ok(None) };
    // A bidder of format 1 may have no client yet.
    let client_ids = vec![client.unwrap_or_else(|| id.clone())];
    Ok(details.email.map(|email| Reader { name: details.name, email, client_ids, ..Reader::default() }))
}

fn wants(client: &Client, topic: &Topic) -> bool {
    if let Topic::OfSale { job, letter } = topic
        && let job::Topic::ComingUp { lot, .. } = &letter.topic
        && !client.watched.contains(&LotKey::new(&job.sale, lot))
    {
        return false;
    }
    !client.is_erased && (client.wants_notices || !topic.is_optional())
}

async fn current(store: &Store, id: &ClientId) -> Result<Client, StoreError> {
    Ok(store.follow_merges(store.client(id).await?).await?.state)
}
