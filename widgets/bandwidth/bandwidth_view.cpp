#include "widgets/bandwidth/bandwidth_view.h"

#include <QComboBox>
#include <QGridLayout>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPushButton>
#include <QSpinBox>

#include "core/base/text.h"
#include "widgets/analysis/report_table.h"
#include "widgets/common/plain_text.h"
#include "widgets/plots/series_plot.h"

namespace lanescope {

BandwidthView::BandwidthView(QString lanescopeProgram)
    : m_lanescopeProgram(std::move(lanescopeProgram)),
      m_devices(new QComboBox),
      m_precision(new QComboBox),
      m_size(new QComboBox),
      m_seconds(new QSpinBox),
      m_sweep(new QPushButton("Sweep sizes")),
      m_stress(new QPushButton("Stress for")),
      m_stop(new QPushButton("Stop")),
      m_status(plainLabel("Sweep the sizes to see the caches and the memory, or stress the device to see "
                          "whether it keeps its speed and its results.",
                          "dim")),
      m_plot(new SeriesPlot),
      m_table(new ReportTable) {
    m_status->setObjectName("bandwidthStatus");
    m_status->setWordWrap(true);
    m_status->setMinimumWidth(1);
    m_status->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_status->setContentsMargins(8, 0, 8, 6);
    content()->addLayout(makeControls());
    content()->addWidget(m_status);
    content()->addWidget(m_plot, 1);
    content()->addWidget(m_table);
    m_table->hide();

    m_process.setStandardInputFile(QProcess::nullDevice());
    connect(m_sweep, &QPushButton::clicked, this, [this] { start({"--sweep"}); });
    connect(m_stress, &QPushButton::clicked, this,
            [this] { start({"--duration", QString::number(m_seconds->value())}); });
    connect(m_stop, &QPushButton::clicked, &m_process, &QProcess::terminate);
    connect(&m_process, &QProcess::readyReadStandardOutput, this, &BandwidthView::readResults);
    connect(&m_process, &QProcess::finished, this, [this](int status, QProcess::ExitStatus how) {
        std::exchange(m_isListing, false) ? takeDevices()
                                          : finish(how == QProcess::NormalExit && status == 0);
    });
    connect(&m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            showMessage("The test cannot run",
                        QString("Cannot start '%1'; install Lanescope again.").arg(m_lanescopeProgram));
    });
    setRunning(false);
}

BandwidthView::~BandwidthView() {
    constexpr int kPatienceMs = 2000;
    m_process.disconnect(this);
    // Killing it at once would leave its emulated child running.
    m_process.terminate();
    if (!m_process.waitForFinished(kPatienceMs)) m_process.terminate();
    m_process.waitForFinished(kPatienceMs);
}

QLayout* BandwidthView::makeControls() {
    for (const auto& [part, name] :
         std::initializer_list<std::pair<QWidget*, const char*>>{{m_devices, "bandwidthDevice"},
                                                                 {m_size, "bandwidthSize"},
                                                                 {m_seconds, "bandwidthSeconds"},
                                                                 {m_sweep, "bandwidthSweep"},
                                                                 {m_stress, "bandwidthStress"},
                                                                 {m_stop, "bandwidthStop"}})
        part->setObjectName(name);
    m_devices->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_devices->setMinimumContentsLength(24);
    m_precision->addItems({"double", "float"});
    m_size->addItem("Usual size");
    for (quint64 bytes = 256 << 10; bytes <= quint64{16} << 30; bytes *= 4)
        m_size->addItem(displayText(formatBytes(bytes)), bytes);
    m_size->setToolTip("The size of each of the three arrays");
    m_seconds->setRange(1, 24 * 3600);
    m_seconds->setValue(60);
    m_seconds->setSuffix(" s");
    auto* grid = new QGridLayout;
    grid->setContentsMargins(8, 6, 8, 6);
    grid->setSpacing(6);
    grid->addWidget(m_devices, 0, 0, 1, 2);
    grid->addWidget(m_precision, 0, 2);
    grid->addWidget(m_size, 0, 3);
    for (int column = 0;
         QWidget* part : std::initializer_list<QWidget*>{m_sweep, m_stress, m_seconds, m_stop})
        grid->addWidget(part, 1, column++);
    return grid;
}

void BandwidthView::showEvent(QShowEvent*) {
    if (m_devices->count() == 0 && !isRunning()) listDevices();
}

void BandwidthView::listDevices() {
    m_isListing = true;
    showMessage("Looking for devices…", {});
    m_process.start(m_lanescopeProgram, {"babel", "--list", "--json"});
}

void BandwidthView::takeDevices() {
    const QMap<QString, QString> titles{{"hip", "HIP"}, {"opencl", "OpenCL"}, {"cuda", "CUDA"}};
    m_process.readAllStandardError();
    const QJsonArray devices =
        QJsonDocument::fromJson(m_process.readAllStandardOutput())["devices"].toArray();
    for (const QJsonValue device : devices) {
        const QString api = device["api"].toString();
        const int number = device["device"].toInt();
        m_devices->addItem(titles[api] + ": " + displayText(device["name"].toString().toStdString()),
                           QStringList{"--api", api, "--device", QString::number(number)});
        if (number == 1)
            m_devices->insertItem(m_devices->count() - 2, "All " + titles[api] + " devices at once",
                                  QStringList{"--api", api, "--device", "all"});
    }
    m_devices->addItem("HIP: the emulated GPU", QStringList{"--emulate"});
    showContent();
}

void BandwidthView::start(const QStringList& mode) {
    const bool isFloat = m_precision->currentText() == "float";
    QStringList arguments =
        QStringList{"babel", "--json-lines"} + m_devices->currentData().toStringList() + mode;
    if (isFloat) arguments << "--float";
    if (const quint64 bytes = m_size->currentData().toULongLong())
        arguments << "--arraysize" << QString::number(bytes / (isFloat ? 4 : 8));
    m_results = {};
    showResults();
    setRole(m_status, "dim");
    m_status->setText("Running: lanescope " + arguments.join(' '));
    setRunning(true);
    m_process.start(m_lanescopeProgram, arguments);
}

void BandwidthView::readResults() {
    if (m_isListing) return;
    while (m_process.canReadLine()) m_results.add(m_process.readLine());
    showResults();
}

void BandwidthView::showResults() {
    report::Table table = m_results.table();
    m_table->setVisible(!table.rows.empty());
    m_table->setContents(std::move(table));
    m_plot->setContents(m_results.plot());
}

void BandwidthView::finish(bool hasSucceeded) {
    readResults();
    QStringList sentences;
    for (const QByteArray& line : m_process.readAllStandardError().split('\n')) {
        if (line.startsWith("lanescope: ")) sentences << displayText(line.toStdString()).section(' ', 1);
    }
    if (hasSucceeded) sentences.prepend("Every element was right.");
    if (sentences.isEmpty()) sentences << "The test ended without a result.";
    setRole(m_status, !hasSucceeded ? "error" : (m_results.isEmulated() ? "warning" : "dim"));
    m_status->setText(sentences.join(' '));
    setRunning(false);
}

void BandwidthView::setRunning(bool isRunning) {
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_devices, m_precision, m_size, m_seconds, m_sweep, m_stress})
        part->setEnabled(!isRunning);
    m_stop->setEnabled(isRunning);
}

}  // namespace lanescope
