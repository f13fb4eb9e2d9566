//! The names under which houses and other platforms keep each field, in lower case with only letters and digits.

use crate::{particulars, placeholders::means_empty, records::without_point};

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub synonyms: &'static [&'static str],
    /// These might mean something else, so the first that is found counts, and only if no synonym is. `#` reads as "no".
    pub guesses: &'static [&'static str],
}

/// One kind of file.
pub struct Layout {
    /// A header has at least one of these.
    pub keys: &'static [&'static str],
    pub fields: &'static [Field],
    /// While one of these has no column, any column of numbers might be it.
    pub money: &'static [&'static str],
    /// Several columns may have these fields' names, and the one with the likeliest gives it.
    pub repeatable: &'static [&'static str],
    /// Whether a row that adds up the others is left out before any row is read.
    pub skips_totals: bool,
}

pub const fn field(name: &'static str, synonyms: &'static [&'static str], guesses: &'static [&'static str]) -> Field {
    Field { name, synonyms, guesses }
}

/// One list after another. `N` is the sum of their lengths.
const fn joined<const N: usize>(mut lists: &[&[Field]]) -> [Field; N] {
    let mut all = [LOT; N];
    let mut filled = 0;
    while let [list, rest @ ..] = lists {
        let mut place = 0;
        while place < list.len() {
            all[filled + place] = list[place];
            place += 1;
        }
        filled += list.len();
        lists = rest;
    }
    assert!(filled == N);
    all
}

const LOT: Field = field(
    "lot",
    &["lotnumber", "lotnum", "lotno", "lotnr"],
    &[
        "itemno",
        "itemnumber",
        "itemnum",
        "catalogno",
        "catalogueno",
        "catalognumber",
        "cataloguenumber",
        "catno",
        "packageno",
        "packagenumber",
        "los",
        "losnr",
        "losnummer",
        "lotto",
        "lote",
        "kavel",
        "kavelnummer",
        "numérodelot",
    ],
);
const ID: Field = field(
    "id",
    &["bidderid", "clientid", "customerid", "clientnumber"],
    &[
        "customerno",
        "customernumber",
        "clientno",
        "clientref",
        "buyerid",
        "contactid",
        "kundennummer",
        "kundennr",
        "klantnummer",
    ],
);
/// A bank's number for a client, or the house's. Only a bank's code beside it tells which.
pub const ACCOUNT_NUMBERS: &[&str] = &[
    "accountno",
    "accountnumber",
    "accountnum",
    "acctno",
    "acctnumber",
    "accno",
    "acno",
    "kontonummer",
    "kontonr",
    "rekeningnummer",
    "numérodecompte",
    "númerodecuenta",
    "numerodiconto",
];
const PADDLE: Field = field(
    "paddle",
    &["paddlenumber", "paddleno"],
    &["biddernumber", "bidderno", "biddernum", "bidcardno", "bidcardnumber", "bidcard", "buyernumber", "buyerno"],
);
const CURRENCY: Field = field("currency", &[], &["currencycode", "ccy"]);
const NAME_GUESSES: &[&str] = &[
    "customername",
    "buyername",
    "contactname",
    "displayname",
    "vendorname",
    "sellername",
    "consignorname",
    "consignername",
    "contactperson",
    "ansprechpartner",
    "naam",
    "nombre",
    "nome",
];
const FIRST_NAME: Field = field(
    "first_name",
    &[],
    &["forename", "forenames", "givenname", "firstnames", "first", "vorname", "prénom", "voornaam"],
);
const LAST_NAME: Field = field(
    "last_name",
    &[],
    &[
        "surname",
        "familyname",
        "last",
        "nachname",
        "nom",
        "nomdefamille",
        "achternaam",
        "apellido",
        "apellidos",
        "cognome",
    ],
);
const EMAIL: Field = field(
    "email",
    &["emailaddress"],
    &["email1", "primaryemail", "emailadresse", "emailadres", "courriel", "correoelectrónico"],
);
const SECOND_EMAIL: Field = field("email_2", &[], &["secondemail", "secondaryemail", "emailaddress2"]);
const COMPANY: Field = field(
    "company",
    &[],
    &[
        "companyname",
        "firm",
        "firmname",
        "business",
        "businessname",
        "organisation",
        "organisationname",
        "organization",
        "organizationname",
        "tradingname",
        "firma",
        "firmenname",
        "société",
        "entreprise",
        "raisonsociale",
        "empresa",
        "azienda",
        "ragionesociale",
        "bedrijf",
        "bedrijfsnaam",
    ],
);
const PHONE: Field = field(
    "phone",
    &["telephone", "phonenumber"],
    &[
        "phoneno",
        "telephoneno",
        "telephonenumber",
        "tel",
        "telno",
        "phone1",
        "homephone",
        "hometel",
        "landline",
        "daytimephone",
        "telefon",
        "téléphone",
        "teléfono",
        "telefono",
        "telefoon",
    ],
);
const MOBILE: Field = field(
    "mobile",
    &[],
    &[
        "mobilephone",
        "mobilenumber",
        "mobileno",
        "mobiletel",
        "mob",
        "cell",
        "cellphone",
        "cellnumber",
        "handy",
        "mobil",
        "portable",
        "móvil",
        "celular",
        "cellulare",
        "mobiel",
    ],
);
const SECOND_PHONE: Field = field(
    "phone_2",
    &[],
    &["telephone2", "tel2", "workphone", "worktel", "businessphone", "officephone", "eveningphone", "otherphone"],
);
pub const BANK_CODE: Field = field(
    "bank_code",
    &[],
    &[
        "sortcode",
        "banksortcode",
        "routingnumber",
        "routingno",
        "routing",
        "abaroutingnumber",
        "aba",
        "bsb",
        "bsbnumber",
        "branchcode",
        "ifsc",
        "ifsccode",
        "blz",
        "bankleitzahl",
    ],
);
pub const BIC: Field = field("bic", &[], &["swift", "swiftcode", "biccode", "swiftbic", "bicswift", "bankbic"]);
const ADDRESS: Field = field("address", &["postaladdress"], &["address1", "addressline1", "streetaddress", "street"]);
const ADDRESS_2: Field = field("address_2", &[], &["addressline2", "street2"]);
const ADDRESS_3: Field = field("address_3", &[], &["addressline3"]);
const CITY: Field = field("city", &[], &["town", "towncity", "citytown"]);
const REGION: Field = field("region", &[], &["county", "state", "province", "stateprovince"]);
const POSTCODE: Field = field("postcode", &[], &["postalcode", "zip", "zipcode", "zippostalcode"]);
const COUNTRY: Field = field("country", &[], &[]);
const COMMISSION: Field = field(
    "commission_percent",
    &["commission"],
    &[
        "commissionrate",
        "commissionpct",
        "commissionpercentage",
        "sellercommission",
        "sellerscommission",
        "vendorcommission",
        "vendorscommission",
        "consignorcommission",
        "commrate",
        "commpercent",
        "commpct",
        "comm",
    ],
);

pub const LOTS: Layout = Layout {
    keys: &["lot"],
    money: &["reserve", "commission_percent"],
    repeatable: &[],
    skips_totals: true,
    fields: &joined::<{ LOT_FIELDS.len() + GOODS_FIELDS.len() + particulars::FIELDS.len() + LAST_LOT_FIELDS.len() }>(
        &[LOT_FIELDS, GOODS_FIELDS, &particulars::FIELDS, LAST_LOT_FIELDS],
    ),
};
pub const ITEMS: Layout = Layout {
    keys: &["title"],
    fields: &joined::<{ ITEM_FIELDS.len() + GOODS_FIELDS.len() + particulars::FIELDS.len() }>(&[
        ITEM_FIELDS,
        GOODS_FIELDS,
        &particulars::FIELDS,
    ]),
    ..LOTS
};
const ITEM_FIELDS: &[Field] = &[
    field(
        "title",
        &["itemtitle", "lottitle"],
        &[
            "itemname",
            "shortdescription",
            "object",
            "titel",
            "titre",
            "titolo",
            "título",
            "itemdescription",
            "description",
        ],
    ),
    field("location", &[], &["storagelocation", "shelf", "bay", "bin", "store", "standort", "lagerort", "emplacement"]),
];
const LAST_LOT_FIELDS: &[Field] = &[field("closes_at", &["closingtime", "endtime"], &[]), field("after", &[], &[])];
const LOT_FIELDS: &[Field] = &[
    LOT,
    field("lot_suffix", &["lotext", "lotextension"], &[]),
    field("order", &["saleorder", "runningorder"], &[]),
    field(
        "title",
        &["lottitle"],
        &[
            "lead",
            "itemname",
            "itemtitle",
            "lotname",
            "packagename",
            "shortdescription",
            "titel",
            "titre",
            "titolo",
            "título",
        ],
    ),
];
const GOODS_FIELDS: &[Field] = &[
    field("description", &["lotdescription"], &["itemdescription", "longdescription"]),
    field(
        "start",
        &["startprice", "startingprice", "startbid", "startingbid", "openingbid", "startbideach"],
        &[
            "openingprice",
            "minimumbid",
            "minbid",
            "startpreis",
            "ausruf",
            "rufpreis",
            "miseàprix",
            "preciodesalida",
            "basedasta",
            "startprijs",
        ],
    ),
    field(
        "reserve",
        &["reserveprice", "reserveeach"],
        &[
            "reserveamount",
            "reserveamt",
            "reservevalue",
            "reservepriceeach",
            "reservebid",
            "lotreserve",
            "itemreserve",
            "sellerreserve",
            "sellersreserve",
            "vendorreserve",
            "vendorsreserve",
            "fixedreserve",
            "firmreserve",
            "reserves",
            "resprice",
            "res",
            "réserve",
            "prixderéserve",
            "preciodereserva",
            "prezzodiriserva",
        ],
    ),
    field(
        "estimate",
        &["estimates", "estimaterange"],
        &["est", "estimation", "schätzpreis", "schätzung", "stima", "estimación", "schatting"],
    ),
    field(
        "estimate_low",
        &["lowestimate", "lowest", "loest", "presaleestimatemineach"],
        &[
            "estlow",
            "minestimate",
            "lowerestimate",
            "estimatefrom",
            "estimatemin",
            "low",
            "estimationbasse",
            "untereschätzung",
            "stimaminima",
            "estimaciónbaja",
        ],
    ),
    field(
        "estimate_high",
        &["highestimate", "highest", "hiest", "presaleestimatemaxeach"],
        &[
            "esthigh",
            "maxestimate",
            "upperestimate",
            "estimateto",
            "estimatemax",
            "high",
            "estimationhaute",
            "obereschätzung",
            "stimamassima",
            "estimaciónalta",
        ],
    ),
    field(
        "seller",
        &["sellercode", "consigner", "consignor", "vendor"],
        &[
            "vendorcode",
            "vendorno",
            "consignorno",
            "sellerno",
            "sellerid",
            "vendorid",
            "consignorid",
            "consignorcode",
            "sellerref",
            "vendorref",
            "consignorref",
        ],
    ),
    COMMISSION,
    field("tax_scheme", &["vatscheme"], &[]),
    field("royalty", &["arr", "artistsresaleright", "resaleroyalty"], &["droitdesuite"]),
    field("discretion_percent", &[], &[]),
    field("image_addresses", &[], &[]),
    CURRENCY,
];

pub const BIDDERS: Layout = Layout {
    keys: &["name", "id", "last_name", "company"],
    money: &["bid_limit", "credit_limit"],
    repeatable: &[],
    skips_totals: true,
    fields: &[
        ID,
        field("name", &["fullname", "biddername"], NAME_GUESSES),
        FIRST_NAME,
        LAST_NAME,
        COMPANY,
        EMAIL,
        SECOND_EMAIL,
        PHONE,
        MOBILE,
        SECOND_PHONE,
        ADDRESS,
        ADDRESS_2,
        ADDRESS_3,
        CITY,
        REGION,
        POSTCODE,
        COUNTRY,
        PADDLE,
        field("bid_limit", &["limit"], &[]),
        field("credit_limit", &["totallimit"], &[]),
        field("approved", &[], &[]),
        CURRENCY,
    ],
};

pub const CLIENTS: Layout = Layout {
    keys: BIDDERS.keys,
    money: &["commission_percent", "insurance_percent"],
    repeatable: &[],
    skips_totals: true,
    fields: &[
        ID,
        field("name", &["fullname", "clientname"], NAME_GUESSES),
        FIRST_NAME,
        LAST_NAME,
        COMPANY,
        EMAIL,
        SECOND_EMAIL,
        PHONE,
        MOBILE,
        SECOND_PHONE,
        ADDRESS,
        ADDRESS_2,
        ADDRESS_3,
        CITY,
        REGION,
        POSTCODE,
        COUNTRY,
        field("tax_id", &["vatnumber", "vatno", "taxnumber"], &[]),
        field("tax_exempt", &["vatexempt"], &[]),
        field("blocked", &[], &[]),
        field(
            "seller_code",
            &["vendorcode", "consignorcode"],
            &[
                "vendorno",
                "vendornumber",
                "vendorid",
                "vendorref",
                "sellerno",
                "sellernumber",
                "sellerid",
                "sellerref",
                "consignorno",
                "consignornumber",
                "consignorid",
                "consignorref",
                "consignercode",
                "consignerno",
                "einlieferernr",
                "einlieferernummer",
                "codevendeur",
            ],
        ),
        field("note", &["notes"], &[]),
        COMMISSION,
        field("insurance_percent", &[], &["insurancerate", "insurancepct", "insurancepercentage"]),
        field(
            "bank_holder",
            &[],
            &[
                "accountholder",
                "accountholdername",
                "nameonaccount",
                "bankaccountname",
                "accountname",
                "payee",
                "payeename",
                "kontoinhaber",
                "titulaire",
                "rekeninghouder",
            ],
        ),
        field("bank_account", &["bankaccountnumber", "bankaccountno", "bankacctno", "bankaccno"], ACCOUNT_NUMBERS),
        BANK_CODE,
        field("iban", &[], &["ibannumber", "ibanno", "bankiban"]),
        BIC,
    ],
};

/// The five fields of text take no new names, since stored payments' keys were made from their columns. Any other
/// column's text is read as well.
#[rustfmt::skip]
pub const BANK_STATEMENT: Layout = Layout {
    keys: &["date"],
    money: &[],
    repeatable: &["date", "direction", "type", "status", "balance", "name", "reference", "description", "details", "memo"],
    skips_totals: false,
    fields: &[
        field(
            "date",
            &["transactiondate", "postingdate", "posteddate", "bookingdate", "buchungstag", "datum"],
            &[
                "completeddate", "datecompleted", "postdate", "dateposted", "entrydate", "paymentdate", "transdate",
                "txndate", "processeddate", "datetime", "buchungsdatum", "buchung", "boekdatum", "transactiedatum",
                "dateopération", "datedopération", "datedecomptabilisation", "datecomptable", "fecha", "fechaoperación",
                "data", "dataoperazione", "datacontabile", "dataoperacji", "dataksięgowania", "bokföringsdag",
                "bokföringsdatum", "dato", "дата", "датаоперации", "日期", "交易日期", "日付", "取引日", "valuedate",
            ],
        ),
        field(
            "amount",
            &["value", "transactionamount", "betrag"],
            &[
                "amt", "umsatz", "bedrag", "transactiebedrag", "montant", "importe", "importo", "montante", "valor",
                "kwota", "belopp", "beløb", "beløp", "částka", "сумма", "суммаоперации", "金额", "交易金额", "金額",
            ],
        ),
        field(
            "paid_in",
            &["credit", "credits", "creditamount", "moneyin", "in", "deposit", "deposits"],
            &[
                "depositamount", "amountin", "inflow", "haben", "gutschrift", "eingang", "bij", "crédit", "crédito",
                "abono", "haber", "entrate", "avere", "приход", "收入", "入金",
            ],
        ),
        field(
            "paid_out",
            &["debit", "debits", "debitamount", "moneyout", "out", "withdrawal", "withdrawals"],
            &[
                "withdrawalamount", "withdrawn", "amountout", "outflow", "soll", "belastung", "ausgang", "af", "débit",
                "débito", "cargo", "debe", "uscite", "dare", "расход", "支出", "出金",
            ],
        ),
        field(
            "direction",
            &["creditdebit", "debitcredit", "drcr", "crdr", "creditdebitindicator"],
            &[
                "afbij", "debitcreditindicator", "creditordebit", "debitorcredit", "dc", "cd", "dk", "sh", "sollhaben",
                "sollhabenkennzeichen", "inout", "sens",
            ],
        ),
        field("type", &["transactiontype"], &["transtype", "umsatzart", "mutatiesoort", "typ", "tipo"]),
        field("status", &[], &[]),
        field("balance", &[], &["runningbalance", "runningbal", "accountbalance", "saldo", "kontostand", "solde", "остаток", "余额"]),
        field("currency", &["währung", "waehrung"], &[]),
        field("name", &["payer", "payername", "counterparty", "counterpartyname"], &[]),
        field("reference", &["paymentreference", "ref"], &[]),
        field("description", &["transactiondescription", "narrative", "verwendungszweck"], &[]),
        field("details", &["transactiondetails", "particulars"], &[]),
        field("memo", &[], &[]),
    ],
};

pub const ABSENTEE_BIDS: Layout = Layout {
    keys: &["lot"],
    money: &["amount"],
    repeatable: &[],
    skips_totals: true,
    fields: &[
        LOT,
        PADDLE,
        ID,
        field("amount", &["maximum", "maxbid", "maximumbid", "bid"], &["bidmax", "bidamount", "absenteebid", "max"]),
        CURRENCY,
    ],
};

/// Fields that add to another, and are left unread without it, lest a town replace a whole address.
pub fn whole_of(part: &str) -> Option<&'static str> {
    match part {
        "address_2" | "address_3" | "city" | "region" | "postcode" => Some("address"),
        "email_2" => Some("email"),
        _ => None,
    }
}

/// Columns that a template may fill in ahead. They alone make no row, and none
/// makes a file ambiguous.
pub fn is_incidental(field: &str) -> bool {
    particulars::FIELDS.iter().any(|it| it.name == field)
        || matches!(field, "currency" | "country" | "location")
        || whole_of(field).is_some()
}

/// Whether a column that was only guessed at, or is incidental, can be what it was taken for.
pub fn could_hold(field: &str, cell: &str) -> bool {
    match field {
        "paddle" => without_point(cell).parse::<u32>().is_ok(),
        "email_2" => cell.contains('@') || means_empty(field, cell),
        _ => {
            let column = particulars::TEXT_COLUMNS.iter().find(|column| column.field.name == field);
            column.is_none_or(|column| cell.chars().count() <= column.longest_cell)
        }
    }
}

/// Whether a cell in a column that Gavel does not read may change what the rest of its row means.
pub fn qualifies_its_row(heading: &str, cell: &str) -> bool {
    const COUNTS: [&str; 5] = ["quantity", "qty", "count", "units", "pieces"];
    const OTHERS: [&str; 3] = ["unit", "discretion", "discretionary"];
    let heading = heading.to_lowercase();
    let cell = cell.to_lowercase();
    let words: Vec<_> = heading.split(|letter: char| !letter.is_alphanumeric()).collect();
    let has = |any: &[&str]| any.contains(&words.concat().as_str()) || words.iter().any(|word| any.contains(word));
    let says_nothing = matches!(cell.as_str(), "" | "0" | "no" | "n" | "false" | "-");
    !says_nothing && (has(&OTHERS) || (has(&COUNTS) && !matches!(cell.as_str(), "1" | "1.0")))
}
