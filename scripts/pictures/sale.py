"""Holds the sale of docs/staff/a-sale.md, with the demo's lots, and saves a picture of each step."""

import base64
import csv
import datetime
import json
import sys
import tempfile
from pathlib import Path

import drivers

DESKTOP, TALL, PHONE = (1360, 800), (1360, 1000), (390, 780)
SALE = "/sales/winter"
HOUSE = {
    "name": "Example Auction Rooms",
    "address": "1 Rostrum Row\nExampleton",
    "tax_name": "VAT",
    "viewing": "The two days before each sale, from 10 to 5.",
    "collection": "Weekdays from 9 to 5, once paid for.",
    "usual_terms": {
        "currency": "GBP",
        "format": "clerked",
        "time_zone": "Europe/London",
        "countdown_ms": 30_000,
        "premium": [{"from": 0, "percent": "25"}],
        "tax": {"scheme": "premium", "percent": "20"},
        "commission_percent": "15",
    },
}
SELLERS = {"ASHBY": "Margaret Ashby", "BRIGHT": "Tom Bright", "COLE": "The Cole Estate"}
BIDDERS = ["Ada Marsh", "Ben Okoro", "Cy Adler", "Dina Patel"]


def demo_lots(binary, folder):
    """The demo's lots, each with the pictures that the demo draws for it."""
    with drivers.cluster(binary, folder / "demo", "--demo") as demo:
        sale = drivers.eventually("the demo", lambda: demo.ask("GET", "/sales")["items"])[0]["id"]

        def pictured():
            lots = demo.ask("GET", f"/sales/{sale}/lots")["items"]
            return lots if lots and all(lot["images"] for lot in lots) else None

        drawn = drivers.eventually("the demo's pictures", pictured)
        files = {lot["lot"]: [drivers.request("GET", demo.origin + url) for url in lot["images"]] for lot in drawn}
    lots = json.loads(Path("cli/src/demo/rehearsal.json").read_text())["lots"]
    return [lot | {"files": files[lot["lot"]]} for lot in lots]


def write_spreadsheet(path, lots):
    """Gavel does not know the heading "Object", so the office has a column to choose."""
    amounts = {"Low estimate": "estimate_low", "High estimate": "estimate_high", "Start": "start", "Reserve": "reserve"}
    with path.open("w", newline="", encoding="utf-8") as file:
        sheet = csv.writer(file)
        sheet.writerow(["Lot No", "Object", *amounts, "Vendor"])
        for lot in lots:
            pounds = [f"£{lot[field] // 100:,}" if field in lot else "" for field in amounts.values()]
            sheet.writerow([lot["lot"], lot["title"], *pounds, lot["seller"]])


def ten_in_the_morning(days):
    day = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(days=days)
    return int(day.replace(hour=10, minute=0, second=0).timestamp()) * 1000


class Walk:
    def __init__(self, house, page, pictures):
        self.house, self.page, self.pictures = house, page, pictures
        self.tokens = {}

    def save(self, name):
        (self.pictures / f"{name}.webp").write_bytes(self.page.picture())
        print(f"{name}.webp", flush=True)

    def office(self, path=SALE, size=DESKTOP):
        self.page.visit(f"{self.house.origin}/office{path}#token={self.house.token}", size)
        # This house is thrown away, so it has no mail server and no second disk, of which a manager is warned.
        self.page.wait("#view", then="document.getElementById('house-warnings').hidden = true;")

    def as_bidder(self, paddle, path, size):
        self.page.visit(f"{self.house.origin}{SALE}{path}#token={self.tokens[paddle]}", size)

    def bid(self, paddle, lot, pounds, is_maximum=False):
        bid = {"id": f"{lot}-{pounds}", "amount": pounds * 100, "max": is_maximum}
        self.house.ask("POST", f"{SALE}/lots/{lot}/bids", bid, self.tokens[paddle])

    def on_lot(self, lot, action, **fields):
        self.house.act(f"{SALE}/lots/{lot}", action, **fields)

    def consign(self):
        self.house.ask("PUT", "/house", HOUSE)
        for code, name in SELLERS.items():
            client = {"id": code.lower(), "name": name, "email": f"{code.lower()}@example.com", "seller_code": code}
            self.house.ask("POST", "/clients", [client])
            self.house.ask("PUT", f"/clients/{client['id']}/bank", {"bank": {"holder": name, "account": "00001234"}})
        self.house.ask("PUT", SALE, {"title": "The Winter Sale", "starts_at": ten_in_the_morning(days=14)})

    def catalogue(self, lots, spreadsheet):
        write_spreadsheet(spreadsheet, lots)
        self.office(f"{SALE}/catalogue", TALL)
        self.page.click("button", "Import a spreadsheet")
        self.page.wait("dialog")
        self.page.choose_file("#import-file", spreadsheet)
        self.page.fill("[name=column-title]", "1")
        self.page.wait("#import-preview", "12 new lots")
        self.save("import")
        self.page.click("#import")
        self.page.wait("#message", "12 lots added")

        self.house.ask("POST", f"{SALE}/lots", [{k: v for k, v in lot.items() if k != "files"} for lot in lots])
        # The last has none, so that opening the sale shows a warning.
        for lot in lots[:-1]:
            for file in lot["files"]:
                self.house.ask("POST", f"{SALE}/lots/{lot['lot']}/photographs", file)
        self.office(f"{SALE}/catalogue", TALL)
        self.page.wait("#lots img")
        self.save("catalogue")
        self.page.click("[aria-label='Edit lot 2']")
        self.page.wait("dialog .gallery img")
        self.save("lot-form")

    def open(self):
        self.office()
        self.page.click("#open-sale")
        self.page.wait("#opening-facts", "25%")
        self.save("opening")
        self.page.click("dialog button.primary", "Open the sale")
        self.page.wait("#sale-state", "Open")
        self.page.visit(f"{self.house.origin}/?q=brass", TALL)
        self.page.wait("main", "telescope")
        self.save("front")

    def register(self):
        for place, name in enumerate(BIDDERS):
            first = name.split()[0].lower()
            bidder = {"id": first, "name": name, "email": f"{first}@example.com", "phone": f"01632 96000{place}"}
            (registered,) = self.house.ask("POST", f"{SALE}/bidders", [bidder | {"approved": True}])
            self.tokens[registered["paddle"]] = registered["token"]
        applicant = {"name": "Eli Novak", "email": "eli@example.com"}
        drivers.request("POST", f"{self.house.origin}/v1{SALE}/registrations", applicant)
        self.office(f"{SALE}/bidders")
        self.page.wait("#bidders", "Eli Novak")
        self.save("bidders")

        for lot, paddle, pounds in [("1", 103, 160), ("3", 103, 200), ("4", 102, 900)]:
            self.on_lot(lot, "absentee_bid", paddle=paddle, amount=pounds * 100)
        for lot in ["2", "4"]:
            self.house.act(SALE, "book_telephone", lot=lot, paddle=104)
        self.office(f"{SALE}/absentee")
        self.page.click("button", "Take absentee bids")
        self.page.fill_in("Bidder", "Ada")
        self.page.click("[role=option]", "Ada Marsh")
        self.page.fill_in("Lot", "5")
        self.page.fill_in("Maximum", "130")
        self.save("absentee")
        self.page.click("dialog button", "Cancel")
        self.office(f"{SALE}/print/book")
        self.page.wait("#paper", "Dina Patel")
        self.save("book")

    def sell(self, lots):
        self.house.act(SALE, "start")
        self.bid(101, "1", 200, is_maximum=True)
        self.on_lot("1", "hammer")
        self.house.act(SALE, "next")
        self.on_lot("2", "floor_bid", amount=30_000)
        self.bid(102, "2", 320)
        self.on_lot("2", "floor_bid", amount=35_000, paddle=104, channel="phone")
        self.bid(102, "2", 380)
        self.on_a_phone()

        self.bid(101, "2", 400)
        self.as_bidder(101, "/lots/2", (1280, 800))
        self.page.wait("#lot", "You are leading")
        self.save("bidder-desktop")
        clerk = self.house.ask("POST", f"{SALE}/clerks", {"name": "Rostrum"})["token"]
        self.page.visit(f"{self.house.origin}/clerk#sale=winter&token={clerk}", (1280, 800))
        self.page.wait("#price", "£400")
        self.page.wait("#order", "writing slope")
        self.save("clerk")
        self.page.visit(f"{self.house.origin}/room#sale=winter", (1280, 800))
        self.on_lot("2", "fair_warning")
        self.page.wait("body", "ginger jars")
        self.page.wait("body", "Fair warning")
        self.save("room")
        self.on_lot("2", "hammer")

        for place, lot in enumerate(lots[2:]):
            self.house.act(SALE, "next")
            if lot["lot"] in ["7", "12"]:
                self.on_lot(lot["lot"], "pass")
            else:
                self.on_lot(lot["lot"], "floor_bid", amount=lot["estimate_high"])
                self.on_lot(lot["lot"], "hammer", paddle=[102, 104, 103, 101][place % 4])
        self.house.act(SALE, "next")

    def on_a_phone(self):
        self.as_bidder(101, "/lots/2", PHONE)
        self.page.wait("#bid", "£400")
        lot = self.page.picture()
        self.page.click("#bid")
        self.page.wait("#confirm", "£400")
        review = self.page.picture()
        self.page.click("#cancel")
        self.page.click("#browse")
        self.page.wait("#catalogue", "writing slope")
        catalogue = self.page.picture()
        self.as_bidder(101, "/lots/1", PHONE)
        self.page.wait("#lot", "You won")
        screens = [catalogue, lot, review, self.page.picture()]

        gap = 16
        self.page.visit("about:blank", (len(screens) * (PHONE[0] + gap) + gap, PHONE[1] + 2 * gap))
        side_by_side = """const [screens, gap] = arguments;
            document.body.style = `margin: 0; padding: ${gap}px; gap: ${gap}px; display: flex; background: #d8d2c6`;
            for (const it of screens) document.body.appendChild(new Image()).src = `data:image/webp;base64,${it}`;"""
        self.page.run(side_by_side, [base64.b64encode(screen).decode() for screen in screens], gap)
        self.save("bidder-phone")

    def settle(self):
        def invoices():
            return self.house.ask("GET", f"{SALE}/invoices")["items"]

        drivers.eventually("ten invoices", lambda: len(invoices()) == 10)
        for invoice in invoices():
            if invoice["paddle"] != 101:
                self.house.act(f"/clients/{invoice['client']}", "pay", invoice=invoice["number"], method="card")
        self.office()
        self.page.wait("#outstanding", "£")
        self.save("office")
        self.office(f"{SALE}/results", TALL)
        self.page.wait("#results", "barometer")
        self.save("results")
        self.office("/money/counter?client=ada", TALL)
        self.page.wait(".hand-over")
        self.save("counter")
        self.office(f"{SALE}/sellers", TALL)
        self.page.wait("#balance", "to settle")
        self.save("sellers")

    def take_in(self, lots):
        """Goods for the next sale, which are some of the demo's lots again."""
        self.office("/stock/new?seller=cole", TALL)
        self.page.fill_in("Location", "Bay 3")
        for label, text in [("Title", lots[0]["title"]), ("Low estimate", "150"), ("High estimate", "250")]:
            self.page.fill_in(label, text)
        self.save("intake")
        self.page.click("button", "Discard")

        for bay, code in enumerate(SELLERS, start=1):
            goods = [lot for lot in lots if lot["seller"] == code]
            fields = ["title", "estimate_low", "estimate_high"]
            items = [{field: lot[field] for field in fields} | {"location": f"Bay {bay}"} for lot in goods]
            taken = self.house.ask("POST", "/consignments", {"id": code, "seller": code.lower(), "items": items})
            for item, lot in zip(taken["items"], goods):
                self.house.ask("POST", f"/items/{item['item']}/photographs", lot["files"][0])
        self.office("/stock")
        self.page.wait("tbody img")
        self.save("stock")

    def next_morning(self):
        self.house.ask("PUT", "/sales/spring", {"title": "The Spring Sale", "starts_at": ten_in_the_morning(days=70)})
        enquiry = {"id": "clock", "kind": "valuation", "name": "Eli Novak", "email": "eli@example.com"}
        self.house.ask("POST", "/enquiries", enquiry | {"message": "What might my bracket clock fetch?"})
        self.office("")
        self.page.wait("#tasks", "enquiry")
        self.save("today")


def main(binary, pictures):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lots = demo_lots(binary, folder)
        with drivers.cluster(binary, folder / "house") as house, drivers.browser(folder) as page:
            walk = Walk(house, page, Path(pictures))
            walk.consign()
            walk.catalogue(lots, folder / "winter.csv")
            walk.open()
            walk.register()
            walk.sell(lots)
            walk.settle()
            walk.take_in(lots)
            walk.next_morning()


if __name__ == "__main__":
    main(*sys.argv[1:])
