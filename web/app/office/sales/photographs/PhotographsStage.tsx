import { PhotographNames } from "../../../../pages/shared/lot-numbers.js";
import { counted } from "../../../../pages/shared/staff-words.js";
import { list } from "../../../api";
import { Button, Card, DataTable, Link, openDialog, Thumbnail, TwoLines, to } from "../../../ui";
import { LotPhotographsDialog } from "../catalogue/LotDialogs";
import { numbersOf } from "../ranges";
import { type Lot, lotPath, type OfSale, salePath, useLots } from "../sale";
import { PhotographUploader } from "./PhotographUploader";

const STAMPS_SHOWN = 6;

export function PhotographsStage({ sale }: OfSale) {
  const lots = useLots(sale);
  const uploadPath = (lot: string) => `${lotPath(sale, lot)}/photographs`;
  const readNames = async () => {
    const names = new PhotographNames(numbersOf(await list<Lot>(`${salePath(sale)}/lots`)));
    return (name: string) => {
      const found = names.ofFile(name);
      return found && { path: uploadPath(found.lot), place: found.place };
    };
  };
  const missing = lots.data?.filter(({ images }) => !images.length).length;
  return (
    <>
      <Card>
        <PhotographUploader
          noun="lot"
          hint="Named for their lots: 27A.jpg, 27A-2.jpg. JPEG, PNG or WebP."
          readNames={readNames}
          uploadPath={uploadPath}
        />
      </Card>
      <Card title="By lot" note={Boolean(missing) && `No photograph yet: ${counted(missing ?? 0, "lot")}.`} flush>
        <DataTable
          id="lot-photographs"
          label="Photographs by lot"
          noun="lot"
          rows={lots.data}
          error={lots.error}
          rowKey={({ lot }) => lot}
          numberOf={({ lot }) => lot}
          search={({ lot, title }) => [lot, title]}
          empty="Add the lots first, under Catalogue."
          filters={[
            {
              name: "photographs",
              label: "Photographs",
              options: [
                { value: "none", label: "None yet", test: ({ images }) => !images.length },
                { value: "some", label: "One or more", test: ({ images }) => images.length > 0 },
              ],
            },
          ]}
          columns={[
            {
              heading: "Lot",
              sort: ({ lot }) => lot,
              cell: ({ lot, title }) => (
                <TwoLines main={<Link to={to.lot(sale.id, lot)}>{title}</Link>} note={`Lot ${lot}`} />
              ),
            },
            { heading: "Photographs", sort: ({ images }) => images.length, cell: (lot) => <Stamps lot={lot} /> },
            {
              heading: "Actions",
              unlabelled: true,
              align: "right",
              cell: ({ lot, images }) => (
                <Button
                  small
                  aria-label={`${images.length ? "Arrange" : "Add"} photographs of lot ${lot}`}
                  onClick={() => openDialog(<LotPhotographsDialog sale={sale} number={lot} />)}
                >
                  {images.length ? "Arrange" : "Add"}
                </Button>
              ),
            },
          ]}
        />
      </Card>
    </>
  );
}

function Stamps({ lot: { images } }: { lot: Lot }) {
  if (!images.length) return <span className="quiet">None yet</span>;
  return (
    <div className="row">
      {images.slice(0, STAMPS_SHOWN).map((address) => (
        <Thumbnail key={address} images={[address]} />
      ))}
      {images.length > STAMPS_SHOWN && <span className="quiet">+{images.length - STAMPS_SHOWN}</span>}
      <span className="unseen">{counted(images.length, "photograph")}</span>
    </div>
  );
}
